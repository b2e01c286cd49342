import type { ValueType } from "../ir/program.ts";

/** Writes one of `Launch.scalars`, little-endian: 8 bytes for the 64-bit types, and 4 for the rest, bool included. */
export function writeScalar(view: DataView, byteOffset: number, type: ValueType, value: number | bigint): void {
  if (typeof value === "bigint") view.setBigUint64(byteOffset, value, true);
  else if (type === "float32") view.setFloat32(byteOffset, value, true);
  else if (type === "float64") view.setFloat64(byteOffset, value, true);
  else view.setUint32(byteOffset, value, true);
}
