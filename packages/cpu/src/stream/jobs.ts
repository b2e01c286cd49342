// Commands as jobs. Each gives undefined where some of its memory is not the device's own.

import type { BufferRows, Launch } from "@halyard/core/plugin";
import { addressOf, type CpuBlock } from "../memory/buffers.ts";
import type { Job } from "../pool/job.ts";
import type { Routine } from "../routines/routine.ts";

const NO_LENGTHS: readonly number[] = [];

type Rows = Omit<BufferRows, "block"> & { readonly block: CpuBlock };
type CpuLaunch = Omit<Launch, "arrays"> & { readonly arrays: readonly CpuBlock[] };

function transferJob(routine: Routine, grid: number[], addresses: number[], scalars: number[]): Job {
  return { routine, launch: { grid, addresses, byteLengths: NO_LENGTHS, scalars }, onError: undefined };
}

export function copyJob(
  copy: Routine,
  source: Rows,
  destination: Rows,
  rowBytes: number,
  rows: number,
): Job | undefined {
  const from = addressOf(source.block);
  const to = addressOf(destination.block);
  if (from === undefined || to === undefined) return undefined;
  return transferJob(copy, [rows, rowBytes], [to, from], [destination.rowPitch, source.rowPitch]);
}

/** Four bytes of the endlessly repeated pattern, as a little-endian word. */
function patternWord(pattern: Uint8Array, byteOffset: number): number {
  let word = 0;
  for (let byte = 3; byte >= 0; byte--) word = (word << 8) | (pattern[(byteOffset + byte) % pattern.length] as number);
  return word;
}

export function fillJob(fill: Routine, destination: CpuBlock, pattern: Uint8Array): Job | undefined {
  const address = addressOf(destination);
  if (address === undefined) return undefined;
  return transferJob(fill, [1, destination.byteLength], [address], [patternWord(pattern, 0), patternWord(pattern, 4)]);
}

/** Also undefined for a hand-written kernel, which may throw. */
export function launchJob(routine: Routine, { grid, arrays, scalars, operationCount }: CpuLaunch): Job | undefined {
  if (routine.code.kind === "script") return undefined;
  const addresses = new Array<number>(arrays.length);
  const byteLengths = new Array<number>(arrays.length);
  for (let index = 0; index < arrays.length; index++) {
    const array = arrays[index] as CpuBlock;
    const address = addressOf(array);
    if (address === undefined) return undefined;
    addresses[index] = address;
    byteLengths[index] = array.byteLength;
  }
  return { routine, launch: { grid, addresses, byteLengths, scalars, operationCount }, onError: undefined };
}
