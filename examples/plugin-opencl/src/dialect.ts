import type { DType } from "@halyard/core";
import type { ArraySlot, Dialect, ExtendedProgram, KernelFeatures, KernelParts, Printer } from "@halyard/core/plugin";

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

/** What core may use on a device with these limits. With `workgroups`, ranges get core's schedules for a GPU. */
export function kernelFeatures(maxSize: number, sharedBytes: number): KernelFeatures {
  return {
    operations: ["countOneBits", "countLeadingZeros", "mulHigh", "atomicMin", "atomicMax", "compareExchange"],
    ...(maxSize >= 64 && sharedBytes >= 16384 && { workgroups: { maxSize, sharedBytes } }),
  };
}

const ATOMICS = { atomicMin: "atomic_min", atomicMax: "atomic_max", compareExchange: "atomic_cmpxchg" };

function pointerType({ dtype, writable }: ArraySlot): string {
  return `global ${writable ? "" : "const "}${ELEMENTS[dtype]} *`;
}

/** The parameters are those that `Kernel.bind` sets. Work-items, or work-groups, are numbered along the grid, flat. */
function entryPoint({ program, name, indices, uniforms, body }: KernelParts<ExtendedProgram>, print: Printer): string {
  const { workgroupSize, sharedArrays = [] } = program;
  const parameters = [
    ...program.arrays.map((slot) => `${pointerType(slot)}${print.name(slot)}, ulong ${print.name(slot)}_offset`),
    ...program.images.map((slot) => `${slot.writable ? "write_only" : "read_only"} image2d_t ${print.name(slot)}`),
    ...program.scalars.map((slot) => `${slot.type === "bool" ? "uint" : TYPES[slot.type]} ${print.name(slot)}`),
    "uint4 grid",
  ];
  const position = indices.map((index, axis) =>
    axis === 0 ? `const int ${index} = point;` : `const int ${index} = point % grid.s${axis};\npoint /= grid.s${axis};`,
  );
  const start = workgroupSize
    ? [
        ...sharedArrays.map((array) => `local ${ELEMENTS[array.dtype]} ${print.name(array)}[${array.length}];`),
        "uint point = get_group_id(0);",
      ]
    : ["uint point = get_global_id(0);", "if (point >= grid.w) return;"];
  return `kernel ${workgroupSize ? `__attribute__((reqd_work_group_size(${workgroupSize}, 1, 1))) ` : ""}void ${name}(
      ${parameters.join(",\n")}
    ) {
      ${start.join("\n")}
      ${position.reverse().join("\n")}
      ${program.arrays.map((slot) => `${print.name(slot)} += ${print.name(slot)}_offset;`).join("\n")}
      ${uniforms}

      ${body}
    }`;
}

export const OPENCL_C: Dialect<ExtendedProgram> = {
  types: TYPES,
  // A fused multiply-add rounds differently from the cpu platform.
  preamble: "#pragma OPENCL FP_CONTRACT OFF",
  literalSuffixes: { int64: "L", uint64: "UL" },
  overloadsMath: true,
  entryPoint,
  bitcast: (value, _from, to) => `as_${TYPES[to]}(${value})`,
  atomicAdd: (array, index, value, print) => `atomic_add(&${print.name(array)}[${index}], ${value})`,
  atomic: (op, array, index, operands, print) =>
    print.call(ATOMICS[op], `&${print.name(array)}[${index}]`, ...operands),
  barrier: (ordersArrays) => `barrier(CLK_LOCAL_MEM_FENCE${ordersArrays ? " | CLK_GLOBAL_MEM_FENCE" : ""});`,
  extendedOperations: {
    countOneBits: "popcount",
    countLeadingZeros: "clz",
    mulHigh: "mul_hi",
    localIndex: () => "(int)get_local_id(0)",
  },
  loadPixel: (image, x, y, print) => `read_imagef(${print.name(image)}, (int2)(${x}, ${y}))`,
  storePixel: (image, x, y, channels, print) =>
    `write_imagef(${print.name(image)}, (int2)(${x}, ${y}), (float4)(${channels.join(", ")}));`,
};
