import type { DType } from "@halyard/core";
import type { ArraySlot, Dialect, KernelParts, Printer } from "@halyard/core/plugin";

const TYPES = {
  bool: "bool",
  int32: "int",
  uint32: "uint",
  int64: "long",
  uint64: "ulong",
  float32: "float",
  float64: "double",
};

/** Core turns bool and the 16-bit floats into these before a kernel arrives. */
const ELEMENTS: Partial<Record<DType, string>> = {
  ...TYPES,
  int8: "char",
  uint8: "uchar",
  int16: "short",
  uint16: "ushort",
};

function pointerType({ dtype, writable }: ArraySlot): string {
  return `global ${writable ? "" : "const "}${ELEMENTS[dtype]} *`;
}

/** The parameters are those that `Kernel.bind` sets. Work-items are numbered along the grid, flat. */
function entryPoint({ program, name, indices, uniforms, body }: KernelParts, print: Printer): string {
  const parameters = [
    ...program.arrays.map((slot) => `${pointerType(slot)}${print.name(slot)}, ulong ${print.name(slot)}_offset`),
    ...program.images.map((slot) => `${slot.writable ? "write_only" : "read_only"} image2d_t ${print.name(slot)}`),
    ...program.scalars.map((slot) => `${slot.type === "bool" ? "uint" : TYPES[slot.type]} ${print.name(slot)}`),
    "uint4 grid",
  ];
  const position = indices.map((index, axis) =>
    axis === 0 ? `const int ${index} = point;` : `const int ${index} = point % grid.s${axis};\npoint /= grid.s${axis};`,
  );
  return `kernel void ${name}(
      ${parameters.join(",\n")}
    ) {
      uint point = get_global_id(0);
      if (point >= grid.w) return;
      ${position.reverse().join("\n")}
      ${program.arrays.map((slot) => `${print.name(slot)} += ${print.name(slot)}_offset;`).join("\n")}
      ${uniforms}

      ${body}
    }`;
}

export const OPENCL_C: Dialect = {
  types: TYPES,
  // A fused multiply-add rounds differently from the cpu platform.
  preamble: "#pragma OPENCL FP_CONTRACT OFF",
  literalSuffixes: { int64: "L", uint64: "UL" },
  overloadsMath: true,
  entryPoint,
  bitcast: (value, _from, to) => `as_${TYPES[to]}(${value})`,
  atomicAdd: (array, index, value, print) => `atomic_add(&${print.name(array)}[${index}], ${value})`,
  loadPixel: (image, x, y, print) => `read_imagef(${print.name(image)}, (int2)(${x}, ${y}))`,
  storePixel: (image, x, y, channels, print) =>
    `write_imagef(${print.name(image)}, (int2)(${x}, ${y}), (float4)(${channels.join(", ")}));`,
};
