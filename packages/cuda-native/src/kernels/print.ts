// Recorded kernels as CUDA C++. NVRTC has no standard headers, so the text includes none.

import type { DType } from "@halyard/core";
import {
  type Dialect,
  type KernelParts,
  type KernelProgram,
  type PrintedKernel,
  type Printer,
  printKernel,
} from "@halyard/core/plugin";
import { chooseLaneCount, interleave, type Lanes } from "./interleave.ts";

/** Every launch is one row of such blocks, whatever the grid's shape, so no grid is too tall and no warp half empty. */
export const THREADS_PER_BLOCK = 256;

/** The C++ type of each dtype's elements. The 16-bit floats travel as their bits. */
const TYPES: Readonly<Record<DType, string>> = {
  bool: "bool",
  int8: "signed char",
  int16: "short",
  int32: "int",
  int64: "long long",
  uint8: "unsigned char",
  uint16: "unsigned short",
  uint32: "unsigned",
  uint64: "unsigned long long",
  float16: "unsigned short",
  bfloat16: "unsigned short",
  float32: "float",
  float64: "double",
};

const INLINE = "static __device__ __forceinline__";

function conversion(name: string, from: string, to: string, instruction: string, print: Printer): string {
  const register = (type: string) => (type === "float" ? "f" : "h");
  const assembly = `asm("${instruction} %0, %1;" : "=${register(to)}"(result) : "${register(from)}"(value));`;
  return print.helper(
    name,
    () => `${INLINE} ${to} ${name}(${from} value) {\n${to} result;\n${assembly}\nreturn result;\n}`,
  );
}

const LANGUAGE: Omit<Dialect, "entryPoint"> = {
  types: TYPES,
  functionHead: (name, parameters, result) =>
    `${INLINE} ${result} ${name}(${parameters.map((parameter) => `${parameter.type} ${parameter.name}`).join(", ")})`,
  atomicAdd: (array, index, value, print) => print.call("atomicAdd", `&${print.name(array)}[${index}]`, value),
  load(array, index, print) {
    if (array.dtype !== "float16") return undefined;
    const widen = conversion("half_to_float", TYPES.float16, "float", "cvt.f32.f16", print);
    return print.call(widen, `${print.name(array)}[${index}]`);
  },
  store(array, index, value, print) {
    if (array.dtype !== "float16") return undefined;
    const narrow = conversion("float_to_half", "float", TYPES.float16, "cvt.rn.f16.f32", print);
    return `${print.name(array)}[${index}] = ${print.call(narrow, value)};`;
  },
  bitcast(value, from, to, print) {
    if (from === "float32") return print.call(to === "int32" ? "__float_as_int" : "__float_as_uint", value);
    if (to === "float32") return print.call(from === "int32" ? "__int_as_float" : "__uint_as_float", value);
    const cast = (operand: string, type: DType) => print.prefix(`(${TYPES[type]})`, operand);
    if (to === "float64") return print.call("__longlong_as_double", cast(value, "int64"));
    return cast(from === "float64" ? print.call("__double_as_longlong", value) : value, to);
  },
};

/** Declares the position of the `point`th point along each axis, the last varying fastest. */
function declareIndices(names: readonly string[], point: string): string[] {
  return names.map((name, axis) => {
    const divisions = names.slice(axis + 1).map((_, step) => ` / size${names.length - 1 - step}`);
    return `const int ${name} = ${point}${divisions.join("")}${axis === 0 ? "" : ` % size${axis}`};`;
  });
}

/** Each of the first blocks runs a whole tile of points, and the blocks after them one point in each thread. */
function declareLanes(lanes: Lanes, print: Printer): string[] {
  const together = print.name(lanes.together);
  const count = lanes.indices.length + 1;
  const block = `${together} ? blockIdx.x * ${count} : blockIdx.x + tiles * ${count - 1}`;
  return [
    `const unsigned tiles = points / ${count * THREADS_PER_BLOCK};`,
    `const bool ${together} = blockIdx.x < tiles;`,
    `const unsigned point = (${block}) * ${THREADS_PER_BLOCK} + threadIdx.x;`,
    ...lanes.indices.flatMap((slots, lane) =>
      declareIndices(
        slots.map((slot) => print.name(slot)),
        `(point + ${(lane + 1) * THREADS_PER_BLOCK})`,
      ),
    ),
  ];
}

function entryPoint(kernel: KernelParts, lanes: Lanes | undefined, print: Printer): string {
  const { program, indices } = kernel;
  const parameters = [
    ...program.arrays.map(
      (array) => `${array.writable ? "" : "const "}${TYPES[array.dtype]}* __restrict__ ${print.name(array)}`,
    ),
    ...program.scalars.map((scalar) => `${TYPES[scalar.type]} ${print.name(scalar)}`),
    ...indices.map((_, axis) => (axis === 0 ? "unsigned points" : `unsigned size${axis}`)),
  ];
  return [
    `extern "C" __global__ void __launch_bounds__(${THREADS_PER_BLOCK}) ${kernel.name}(${parameters.join(", ")}) {`,
    ...(lanes
      ? declareLanes(lanes, print)
      : [`const unsigned point = blockIdx.x * ${THREADS_PER_BLOCK} + threadIdx.x;`]),
    "if (point >= points) { return; }",
    ...declareIndices(indices, "point"),
    kernel.uniforms,
    kernel.body,
    "}",
  ]
    .filter((text) => text !== "")
    .join("\n");
}

/** Its parameters are the arrays, the scalars, the number of points, and the grid's sizes after the first. */
export function printCuda(recorded: KernelProgram): PrintedKernel & { blocksFor(points: number): number } {
  const count = chooseLaneCount(recorded);
  const { program, lanes } = count === 1 ? { program: recorded, lanes: undefined } : interleave(recorded, count);
  const printed = printKernel(program, { ...LANGUAGE, entryPoint: (parts, print) => entryPoint(parts, lanes, print) });
  const tile = count * THREADS_PER_BLOCK;
  return {
    ...printed,
    blocksFor: (points) => Math.floor(points / tile) + Math.ceil((points % tile) / THREADS_PER_BLOCK),
  };
}
