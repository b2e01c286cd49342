// The native addon, as TypeScript sees it. Each function checks its arguments. One that the driver or NVRTC refuses
// throws an Error whose `status` names the code. A range of memory is given as its id and a byte offset.

import { inspect } from "node:util";
import { requireAddon } from "@halyard/host/addon";

/** Names one of the addon's objects, on the thread that made it. */
export type Id = number;

/** The addon takes and gives a kind as its position here. */
export const MEMORY_KINDS = ["device", "pinned", "managed"] as const;

/** One GPU, as the driver describes it. */
export interface Gpu {
  /** Its CUdevice. */
  readonly device: number;
  readonly name: string;
  readonly totalBytes: number;
  /** 90 for compute capability 9.0. */
  readonly architecture: number;
  readonly concurrentManagedAccess: boolean;
  readonly maxPitch: number;
  readonly maxSharedBytes: number;
}

/** A loaded NVRTC. Versions are written as the driver's are: 12040 for 12.4. */
export interface Nvrtc {
  readonly id: Id;
  readonly version: number;
  readonly architectures: readonly number[];
}

/** What a loaded kernel asks for. Drivers before 12.4 do not give `parameterBytes`. */
export interface KernelFacts {
  readonly maxThreads: number;
  readonly staticSharedBytes: number;
  readonly parameterBytes?: readonly number[];
}

/** Counts along x, y and z. */
export type Dimensions = readonly [number, number, number];

/** What may wait for the device returns a promise, and runs on another thread. */
export interface Addon {
  startDriver(library: string): Promise<{ version: number; gpus: Gpu[] }>;
  retainPrimaryContext(device: number): Promise<Id>;
  adoptContext(handle: bigint): Id;
  deviceOf(context: Id): number;
  /** Resolves once all that was destroyed earlier has been freed. */
  closeContext(context: Id): Promise<void>;
  withContext(context: Id, body: () => void): void;
  /** Does nothing where the hardware has no such path. */
  enablePeerAccess(context: Id, peer: Id): Promise<void>;

  /** Before it reports that memory has run out, it waits for the frees that are under way and tries again. */
  allocate(context: Id, kind: number, byteLength: number): Id;
  allocateInBackground(context: Id, kind: number, byteLength: number): Promise<Id>;
  adoptMemory(context: Id, address: bigint, byteLength: number): Id;
  kindOf(memory: Id): number;
  /** Detached when the memory is destroyed. */
  view(memory: Id, byteOffset: number, byteLength: number): ArrayBuffer;
  /** Copies on the host, at once, into or out of host-visible memory. */
  copyIn(memory: Id, byteOffset: number, source: Uint8Array): void;
  copyOut(memory: Id, byteOffset: number, destination: Uint8Array): void;
  /** Copies between two ranges of pinned memory, on another thread and in no stream's order. */
  copyOnHost(from: Id, fromOffset: number, to: Id, toOffset: number, byteLength: number): Promise<void>;

  createStream(context: Id): Id;
  adoptStream(context: Id, handle: bigint): Id;
  copy(stream: Id, ...range: [from: Id, fromOffset: number, to: Id, toOffset: number, byteLength: number]): void;
  /** False where the driver does not take these pitches. */
  copyRows(
    stream: Id,
    ...rows: [
      from: Id,
      fromOffset: number,
      fromPitch: number,
      to: Id,
      toOffset: number,
      toPitch: number,
      rowBytes: number,
      rows: number,
    ]
  ): boolean;
  /** The pattern's length divides the address and `byteLength`. */
  fill(stream: Id, memory: Id, byteOffset: number, byteLength: number, pattern: Uint8Array): void;

  record(stream: Id, timing: boolean): Id;
  adoptEvent(context: Id, handle: bigint): Id;
  waitFor(stream: Id, event: Id): void;
  query(event: Id): boolean;
  /** Takes a thread for as long as it is pending. */
  synchronize(event: Id): Promise<void>;
  elapsedMilliseconds(start: Id, end: Id): number;

  loadCompiler(library: string): Promise<Nvrtc>;
  /** Gives a cubin, or PTX for a virtual architecture. The message of its error is the compiler's log. */
  compile(compiler: Id, source: string, fileName: string, ...options: string[]): Promise<Uint8Array>;
  loadKernel(context: Id, image: Uint8Array, entryPoint: string): Promise<Id>;
  describeKernel(kernel: Id): KernelFacts;
  allowSharedBytes(kernel: Id, byteLength: number): void;
  launch(
    stream: Id,
    kernel: Id,
    ...launch: [...blocks: Dimensions, ...threads: Dimensions, sharedBytes: number, parameters: Uint8Array]
  ): void;

  /** The three `add` functions take what `launch`, `copy` and `fill` do, and add a node after the last. */
  createGraph(context: Id): Id;
  addLaunch: Addon["launch"];
  addCopy: Addon["copy"];
  addFill: Addon["fill"];
  instantiate(graph: Id): void;
  replay(stream: Id, graph: Id): void;

  /** The driver's handle, or the address of memory. */
  handleOf(id: Id): bigint;
  /** Returns at once, and never fails. Memory and kernels are freed in the background. */
  destroy(id: Id): void;
}

/** The name of the driver's or NVRTC's code behind an error of the addon, such as CUDA_ERROR_OUT_OF_MEMORY. */
export function statusOf(error: unknown): string | undefined {
  return (error as { status?: string } | undefined)?.status;
}

/** The text of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : inspect(error);
}

/** Throws UNAVAILABLE where the addon was not built for this platform. */
export function loadAddon(): Addon {
  return requireAddon({
    packageUrl: new URL("..", import.meta.url),
    name: "halyard-cuda",
    title: "the addon that calls libcuda",
    variable: "HALYARD_CUDA_ADDON",
    remedy: process.platform === "darwin" ? "macOS has no CUDA driver: use the webgpu backend" : undefined,
  }) as Addon;
}
