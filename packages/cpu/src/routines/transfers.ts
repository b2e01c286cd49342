// Copies and fills inside the device's memory, divided into units as a kernel's grid is.

import type { WasmKernel } from "../compiler/wasm-kernel.ts";
import type { BulkOperations } from "../memory/bulk.ts";
import type { MemoryView } from "../memory/memory-view.ts";

/** A multiple of every pattern's length. */
const UNIT_BYTES = 2 ** 16;
/** A pattern doubles up to this length, and is then copied from there, where it stays in the cache. */
const SEED_BYTES = 2 ** 14;
const NANOSECONDS_PER_BYTE = 0.125;
const NANOSECONDS_PER_ROW = 20;

/**
 * A transfer's grid is [rows, bytes in a row]. A copy's addresses are [destination, source], and its scalars their row
 * pitches. A fill has one row and one address, and its scalars are two words: the pattern, repeated to 8 bytes.
 */
export const TRANSFER_ARGUMENTS: Pick<WasmKernel, "argumentBytes" | "writeArguments"> = {
  argumentBytes: 32,
  writeArguments(view, byteOffset, { grid, addresses, scalars }) {
    const rows = grid[0] as number;
    const rowBytes = grid[1] as number;
    view.setUint32(byteOffset, rowBytes, true);
    view.setUint32(byteOffset + 4, addresses[0] as number, true);
    view.setUint32(byteOffset + 8, addresses[1] ?? 0, true);
    view.setUint32(byteOffset + 12, scalars[0] as number, true);
    view.setUint32(byteOffset + 16, scalars[1] as number, true);
    return {
      units: rows * Math.ceil(rowBytes / UNIT_BYTES),
      cost: rows * (NANOSECONDS_PER_ROW + rowBytes * NANOSECONDS_PER_BYTE),
    };
  },
};

/** Runs units of a copy. */
export function copyRunner(memory: MemoryView, { copy }: BulkOperations) {
  return (address: number, firstUnit: number, endUnit: number): void => {
    const { data } = memory;
    const rowBytes = data.getUint32(address, true);
    const destination = data.getUint32(address + 4, true);
    const source = data.getUint32(address + 8, true);
    const destinationPitch = data.getUint32(address + 12, true);
    const sourcePitch = data.getUint32(address + 16, true);
    const rowUnits = Math.ceil(rowBytes / UNIT_BYTES);
    for (let row = Math.floor(firstUnit / rowUnits); row * rowUnits < endUnit; row++) {
      const start = Math.max(firstUnit - row * rowUnits, 0) * UNIT_BYTES;
      const end = Math.min((endUnit - row * rowUnits) * UNIT_BYTES, rowBytes);
      copy(destination + row * destinationPitch + start, source + row * sourcePitch + start, end - start);
    }
  };
}

/** Runs units of a fill. */
export function fillRunner(memory: MemoryView, { copy, fill }: BulkOperations) {
  return (address: number, firstUnit: number, endUnit: number): void => {
    const { data } = memory;
    const start = data.getUint32(address + 4, true) + firstUnit * UNIT_BYTES;
    const byteLength = Math.min(endUnit * UNIT_BYTES, data.getUint32(address, true)) - firstUnit * UNIT_BYTES;
    const low = data.getInt32(address + 12, true);
    if (low === data.getInt32(address + 16, true) && low === Math.imul(low & 0xff, 0x01010101)) {
      fill(start, low, byteLength);
      return;
    }
    copy(start, address + 12, Math.min(8, byteLength));
    for (let done = 8; done < byteLength; ) {
      const piece = Math.min(done, SEED_BYTES, byteLength - done);
      copy(start + done, start, piece);
      done += piece;
    }
  };
}
