// Arrays and images in host memory, with a check on every access.

import { DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import { HalyardError } from "../../base/error.ts";
import { FLOAT16 } from "../../base/half.ts";
import { PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { ImageSlot } from "../program.ts";
import type { Scalar } from "../types.ts";

/** An image in host memory, with rows `rowPitch` bytes apart. */
export interface InterpretedImage {
  readonly bytes: Uint8Array;
  readonly width: number;
  readonly rowPitch: number;
}

interface Elements {
  get(index: number): Scalar;
  set(index: number, value: Scalar): void;
}

function outside(what: string): HalyardError {
  return new HalyardError("OUT_OF_RANGE", `a kernel used ${what}, although the access's guard was true`);
}

export function elementsOf(name: string, dtype: DType, bytes: Uint8Array): Elements {
  const { HostArray, bytes: elementBytes } = DTYPE_TRAITS[dtype];
  const length = Math.floor(bytes.length / elementBytes);
  const array: Record<number, Scalar> = length ? new HostArray(bytes.buffer, bytes.byteOffset, length) : [];
  const checked = (index: number) => {
    if (!(index >= 0 && index < length)) throw outside(`element ${index} of the ${length} in ${name}`);
    return index;
  };
  const half = dtype === "float16";
  return {
    get: (index) => (half ? FLOAT16.decode(array[checked(index)] as number) : (array[checked(index)] as Scalar)),
    set(index, value) {
      array[checked(index)] = half ? FLOAT16.encode(value as number) : value;
    },
  };
}

export function pixelsOf({ name, format }: ImageSlot, { bytes, width, rowPitch }: InterpretedImage) {
  const { dtype, channels } = PIXEL_LAYOUTS[format];
  const elements = elementsOf(name, dtype, bytes);
  const unorm = dtype === "uint8";
  const start = (y: number, x: number) => {
    if (x < 0 || x >= width) throw outside(`column ${x} of the ${width} in ${name}`);
    return (y * rowPitch) / DTYPE_TRAITS[dtype].bytes + x * channels;
  };
  return {
    get(y: number, x: number, channel: number) {
      const value = elements.get(start(y, x) + channel) as number;
      return unorm ? Math.fround(value / 255) : value;
    },
    set(y: number, x: number, channel: number, value: number) {
      elements.set(start(y, x) + channel, unorm ? Math.round(value * 255) : value);
    },
  };
}
