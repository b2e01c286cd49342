import { HalyardError } from "../../base/error.ts";

/** New zeroed host memory. */
export function hostBytes(byteLength: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(byteLength);
  } catch (cause) {
    throw new HalyardError("OUT_OF_MEMORY", `cannot allocate ${byteLength} bytes of host memory`, { cause });
  }
}
