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

const isSticky = (cause: unknown) => STICKY_STATUSES.includes(statusOf(cause) ?? "");

/** With pauses that double from 1 ms to the longest, these come to about 10 seconds. */
const MAX_REFUSALS = 48;
const LONGEST_PAUSE_MS = 250;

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
  readonly #pendingDestroys = new Set<Promise<void>>();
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
    if (isSticky(cause)) return this.#loseGpu(cause);
    const message = `${doing} on ${this.gpu.name} failed: ${messageOf(cause)}`;
    return new HalyardError(statusOf(cause) === "CUDA_ERROR_OUT_OF_MEMORY" ? "OUT_OF_MEMORY" : code, message, {
      cause,
    });
  }

  /** Calls the addon, and explains what it throws. */
  attempt<T>(doing: string, call: () => T, code?: ErrorCode): T {
    try {
      return call();
    } catch (cause) {
      throw this.explain(cause, doing, code);
    }
  }

  /** For a caller that has a way round the driver's refusal. There is none round a sticky error. */
  throwIfSticky(cause: unknown): void {
    if (isSticky(cause)) throw this.#loseGpu(cause);
  }

  /**
   * A pause before a call on events is made again, after `refusals` earlier failures. Core takes a failure to record or
   * await an event as the loss of the device, since it can no longer tell when memory is free. But a status that is
   * not sticky leaves the stream running, and its cause may pass. So this throws DEVICE_LOST only after a sticky
   * error, or once the refusals have gone on for some seconds.
   */
  backOff(cause: unknown, refusals: number): Promise<void> {
    this.throwIfSticky(cause);
    if (refusals < MAX_REFUSALS && this.loss === undefined) {
      return new Promise((resolve) => setTimeout(resolve, Math.min(2 ** refusals, LONGEST_PAUSE_MS)));
    }
    const message =
      `the driver keeps refusing to tell how far the work on ${this.gpu.name} has got: ${messageOf(cause)}. ` +
      "Close this device, and open it again";
    throw this.#lose(new HalyardError("DEVICE_LOST", message, { cause }));
  }

  /** Makes a call on events until it succeeds, by the rule of `backOff`. */
  async retry(call: () => unknown): Promise<void> {
    for (let refusals = 0; this.loss === undefined; refusals++) {
      try {
        return void (await call());
      } catch (cause) {
        await this.backOff(cause, refusals);
      }
    }
    throw this.loss;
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
      this.#pendingDestroys.delete(destroyed);
    };
    const destroyed = use.then(destroy, destroy);
    this.#pendingDestroys.add(destroyed);
  }

  /** Once this resolves, the owner of an adopted context may destroy it. */
  async close(): Promise<void> {
    await Promise.all(this.#pendingDestroys);
    Context.#open.delete(this);
    await this.addon.closeContext(this.id);
  }

  #loseGpu(cause: unknown): HalyardError {
    const message =
      `${this.gpu.name} was lost: ${messageOf(cause)}. The fault may lie in any earlier kernel, and CUDA cannot ` +
      "use this GPU again until the process is restarted";
    const loss = this.#lose(new HalyardError("DEVICE_LOST", message, { cause }));
    for (const other of Context.#open) if (other.gpu === this.gpu) other.#lose(loss);
    return loss;
  }

  /** Gives the first loss, which is the only one that core hears of. */
  #lose(loss: HalyardError): HalyardError {
    if (this.loss !== undefined) return this.loss;
    this.loss = loss;
    if (Context.#open.has(this)) this.#onLost(loss);
    return loss;
  }
}
