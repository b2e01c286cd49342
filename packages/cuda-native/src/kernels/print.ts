// A traced kernel as a CUDA function.

import {
  type ExtendedProgram,
  type KernelParts,
  type PrintedKernel,
  type Printer,
  printKernel,
} from "@halyard/core/plugin";
import { CUDA_CXX, TYPES } from "./dialect.ts";

/** Without workgroups, a launch is one row of such blocks, whatever the grid's shape, so no warp is half empty. */
const THREADS_PER_BLOCK = 256;

/** A kernel's text, and how its launches are shaped. */
export interface CudaSource extends PrintedKernel {
  readonly threads: number;
  blocksFor(points: number): number;
}

/** Declares the position of the `point`th point along each axis, the last varying fastest. */
function declareIndices(names: readonly string[]): string[] {
  return names.map((name, axis) => {
    const divisions = names.slice(axis + 1).map((_, step) => ` / size${names.length - 1 - step}`);
    return `const int ${name} = point${divisions.join("")}${axis === 0 ? "" : ` % size${axis}`};`;
  });
}

function entryPoint({ program, name, indices, uniforms, body }: KernelParts<ExtendedProgram>, print: Printer): string {
  const { workgroupSize, sharedArrays = [] } = program;
  const parameters = [
    ...program.arrays.map((array) => {
      // A compiler may move a restricted access past a barrier, and so past another thread's store.
      const pointer = array.writable && workgroupSize ? "*" : "* __restrict__";
      return `${array.writable ? "" : "const "}${TYPES[array.dtype]}${pointer} ${print.name(array)}`;
    }),
    ...program.scalars.map((scalar) => `${TYPES[scalar.type]} ${print.name(scalar)}`),
    ...indices.map((_, axis) => (axis === 0 ? "unsigned points" : `unsigned size${axis}`)),
  ];
  return [
    `extern "C" __global__ void __launch_bounds__(${workgroupSize ?? THREADS_PER_BLOCK}) ${name}(${parameters.join(", ")}) {`,
    // Aligned, so that the compiler can load four neighbours at once.
    ...sharedArrays.map(
      (array) => `__shared__ __align__(16) ${TYPES[array.dtype]} ${print.name(array)}[${array.length}];`,
    ),
    ...(workgroupSize
      ? ["const unsigned point = blockIdx.x;"]
      : [
          `const unsigned point = blockIdx.x * ${THREADS_PER_BLOCK} + threadIdx.x;`,
          "if (point >= points) { return; }",
        ]),
    ...declareIndices(indices),
    uniforms,
    body,
    "}",
  ]
    .filter((text) => text !== "")
    .join("\n");
}

/** Its parameters are the arrays, the scalars, the number of points, and the grid's sizes after the first. */
export function printCuda(program: ExtendedProgram): CudaSource {
  const { workgroupSize } = program;
  return {
    ...printKernel(program, { ...CUDA_CXX, entryPoint }),
    threads: workgroupSize ?? THREADS_PER_BLOCK,
    blocksFor: (points) => (workgroupSize ? points : Math.ceil(points / THREADS_PER_BLOCK)),
  };
}
