import { type ErrorCode, HalyardError } from "@halyard/core";
import { type Addon, type Gpu, type Id, messageOf, statusOf } from "./addon.ts";
import type { Driver } from "./driver.ts";

/** After one of these, every call in the context fails. */
export const STICKY_STATUSES: readonly string[] = [
  "CUDA_ERROR_ASSERT",
  "CUDA_ERROR_CONTAINED",
  "CUDA_ERROR_CONTEXT_IS_DESTROYED",
  "CUDA_ERROR_DEINITIALIZED",
  "CUDA_ERROR_ECC_UNCORRECTABLE",
  "CUDA_ERROR_EXTERNAL_DEVICE",
  "CUDA_ERROR_HARDWARE_STACK_ERROR",
  "CUDA_ERROR_ILLEGAL_ADDRESS",
  "CUDA_ERROR_ILLEGAL_INSTRUCTION",
  "CUDA_ERROR_INVALID_ADDRESS_SPACE",
  "CUDA_ERROR_INVALID_PC",
  "CUDA_ERROR_LAUNCH_FAILED",
  "CUDA_ERROR_LAUNCH_TIMEOUT",
  "CUDA_ERROR_MISALIGNED_ADDRESS",
  "CUDA_ERROR_MPS_CLIENT_TERMINATED",
  "CUDA_ERROR_NVLINK_UNCORRECTABLE",
  "CUDA_ERROR_TENSOR_MEMORY_LEAK",
];

/** One open device's hold on a CUDA context, and the place where the driver's errors become Halyard's. */
export class Context {
  static readonly #open = new Set<Context>();

  readonly driver: Driver;
  readonly addon: Addon;
  readonly id: Id;
  readonly gpu: Gpu;
  readonly handle: bigint;
  loss: HalyardError | undefined;
  readonly #onLost: (error: HalyardError) => void;
  readonly #lingering = new Set<Promise<void>>();
  readonly #peers = new Set<bigint>();

  constructor(driver: Driver, id: Id, onLost: (error: HalyardError) => void) {
    const device = driver.addon.deviceOf(id);
    this.driver = driver;
    this.addon = driver.addon;
    this.id = id;
    this.gpu = driver.gpus.find((gpu) => gpu.device === device) as Gpu;
    this.handle = driver.addon.handleOf(id);
    this.#onLost = onLost;
    Context.#open.add(this);
  }

  /** The HalyardError for what the addon threw. A sticky error also loses every open device on this GPU. */
  explain(cause: unknown, doing: string, code: ErrorCode = "EXECUTION_FAILED"): HalyardError {
    if (cause instanceof HalyardError) return cause;
    const status = statusOf(cause) ?? "";
    if (STICKY_STATUSES.includes(status)) return this.lose(cause);
    const message = `${doing} on ${this.gpu.name} failed: ${messageOf(cause)}`;
    return new HalyardError(status === "CUDA_ERROR_OUT_OF_MEMORY" ? "OUT_OF_MEMORY" : code, message, { cause });
  }

  /** Calls the addon, and explains what it throws. */
  attempt<T>(doing: string, call: () => T, code?: ErrorCode): T {
    try {
      return call();
    } catch (cause) {
      throw this.explain(cause, doing, code);
    }
  }

  /** Takes the GPU as lost for good. */
  lose(cause: unknown): HalyardError {
    const message =
      `${this.gpu.name} was lost: ${messageOf(cause)}. The fault may lie in any earlier kernel, and CUDA cannot ` +
      "use this GPU again until the process is restarted";
    const loss = this.loss ?? new HalyardError("DEVICE_LOST", message, { cause });
    const affected = [...Context.#open].filter((context) => context.gpu === this.gpu && context.loss === undefined);
    for (const context of affected) context.loss = loss;
    for (const context of affected) context.#onLost(loss);
    return loss;
  }

  /** Opens the direct path to another GPU, the first time it is needed. Without it, copies go through the host. */
  connect(peer: Context): Promise<void> | undefined {
    if (peer.gpu === this.gpu || this.#peers.has(peer.handle)) return undefined;
    this.#peers.add(peer.handle);
    // It fails where the path is open already, or the hardware has no room for another. Copies work either way.
    return this.addon.enablePeerAccess(this.id, peer.id).catch(() => {});
  }

  /** Destroys one of the addon's objects once `use` has settled. Closing waits for that. */
  destroyAfter(use: Promise<unknown>, id: Id): void {
    const destroy = () => {
      this.addon.destroy(id);
      this.#lingering.delete(destroyed);
    };
    const destroyed = use.then(destroy, destroy);
    this.#lingering.add(destroyed);
  }

  /** Once this resolves, the owner of an adopted context may destroy it. */
  async close(): Promise<void> {
    await Promise.all(this.#lingering);
    Context.#open.delete(this);
    await this.addon.closeContext(this.id);
  }
}
