// What the compiler hands to the runtime.

/** 32-bit addresses reach 4 GiB. */
export const MAX_PAGES = 2 ** 16;
/** No array, nor the margin before one, lies below this. */
export const LOWEST_ADDRESS = 4096;

/** One launch, with its arrays as addresses in the device's memory. */
export interface WasmLaunch {
  readonly grid: readonly number[];
  /** Unsigned. At least 64 readable bytes precede and follow every array, so a vector load may run past its ends. */
  readonly addresses: readonly number[];
  readonly byteLengths: readonly number[];
  readonly scalars: readonly (number | bigint)[];
  /** As `Launch.operationCount`. */
  readonly operationCount?: number | undefined;
}

/** How a launch divides. */
export interface WorkPlan {
  /** How many independent units of work there are. Any ranges of them may run on any threads, in any order. */
  readonly units: number;
  /** An upper bound on the work of the whole launch, in about nanoseconds; Infinity where a loop has no known bound. */
  readonly cost: number;
}

/**
 * A module that imports `env.memory` (at most `MAX_PAGES`) and exports `run(argumentsAddress, firstUnit, endUnit,
 * threadIndex)`. It touches no memory but the arguments, which it only reads, and the launch's arrays.
 */
export interface WasmKernel {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The room that `writeArguments` needs, a multiple of 16. */
  readonly argumentBytes: number;
  /** Lays out the arguments of `run` at `byteOffset`, a multiple of 16. They hold no pointer to themselves. */
  writeArguments(view: DataView, byteOffset: number, launch: WasmLaunch): WorkPlan;
  /** Another build, which gives the same results, and is faster for the grids that it `suits`. */
  readonly alternative?: { suits(grid: readonly number[]): boolean; compile(): WasmKernel } | undefined;
}
