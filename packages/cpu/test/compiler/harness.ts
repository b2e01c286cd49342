// Runs compiled kernels with no device, beside the interpreter.

import { interpret, lowerLaunch } from "@halyard/core/plugin";
import { finish } from "@halyard/vectoriser";
import { expect } from "vitest";
import { compileKernel, kernelFeatures } from "../../src/compiler/compile.ts";
import { LOWEST_ADDRESS } from "../../src/compiler/wasm-kernel.ts";

export const KERNEL_FEATURES = kernelFeatures(1);

const PAGE_BYTES = 65_536;
const MARGIN_BYTES = 64;
const UNTOUCHED = 0xa5;

/**
 * Runs a lowered launch as Wasm, changing its arrays in place. The units run in uneven chunks, last first. The last
 * array ends one margin before the memory does, and any byte that changes outside the arrays is a failure.
 */
export function runCompiled(program, launch, { shared = false, firstPage = 0, alternative = false } = {}) {
  const usual = finish(compileKernel(program, { shared }));
  const kernel = alternative ? usual.alternative.compile() : usual;
  const roomFor = ({ length }) => Math.ceil(length / 8) * 8 + MARGIN_BYTES;
  const byteLength = launch.arrays.reduce((total, array) => total + roomFor(array), MARGIN_BYTES);
  const pages = firstPage + Math.ceil((Math.max(kernel.argumentBytes, LOWEST_ADDRESS) + byteLength) / PAGE_BYTES);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages, shared });
  const start = memory.buffer.byteLength - byteLength;
  const bytes = new Uint8Array(memory.buffer, start).fill(UNTOUCHED);
  let next = MARGIN_BYTES;
  const offsets = launch.arrays.map((array) => {
    bytes.set(array, next);
    next += roomFor(array);
    return next - roomFor(array);
  });

  const argumentsAddress = firstPage * PAGE_BYTES;
  const plan = kernel.writeArguments(new DataView(memory.buffer), argumentsAddress, {
    ...launch,
    addresses: offsets.map((offset) => start + offset),
    byteLengths: launch.arrays.map(({ length }) => length),
  });
  const { run } = new WebAssembly.Instance(new WebAssembly.Module(kernel.bytes), { env: { memory } }).exports;
  for (let end = plan.units, chunk = 1; end > 0; end -= chunk, chunk = chunk * 2 + 1) {
    run(argumentsAddress, Math.max(end - chunk, 0), end);
  }

  for (const [index, array] of launch.arrays.entries()) {
    const placed = bytes.subarray(offsets[index], offsets[index] + array.length);
    array.set(placed);
    placed.fill(UNTOUCHED);
  }
  expect(
    bytes.findIndex((byte) => byte !== UNTOUCHED),
    "a byte outside the arrays that changed",
  ).toBe(-1);
  return plan;
}

/** Launches a kernel as Wasm. An array argument is a typed array or `{ data, shape, strides? }`. */
export function run(kernel, grid, args, options?) {
  const { program, launch } = lowerLaunch(kernel, grid, args, KERNEL_FEATURES);
  return runCompiled(program, launch, options);
}

/** Checks that Wasm leaves the same values as the interpreter. Any NaN equals any other, and 0 is not -0. */
export function expectAgreement(kernel, grid, args, options?) {
  const expected = structuredClone(args);
  const { program, launch } = lowerLaunch(kernel, grid, expected, KERNEL_FEATURES);
  interpret(program, launch);
  run(kernel, grid, args, options);
  for (const [name, argument] of Object.entries(args)) {
    if (typeof argument !== "object") continue;
    const [actual, wanted] = [argument.data ?? argument, expected[name].data ?? expected[name]];
    const index = actual.findIndex((value, position) => !Object.is(value, wanted[position]));
    if (index >= 0) expect(actual[index], `${name}[${index}] on the grid [${grid}]`).toBe(wanted[index]);
  }
}

export const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
};

/** A contiguous array argument whose elements all differ from their neighbours, and use every byte. */
export function patterned(dtype, shape, seed = 1) {
  const data = new ARRAYS[dtype](shape.reduce((count, size) => count * size, 1));
  for (let index = 0; index < data.length; index++) {
    const bits = Math.imul(index + seed, 0x9e3779b1);
    data[index] = dtype.endsWith("int64") ? BigInt(bits) * 0x1_0000_0003n : bits;
  }
  return { data, shape };
}
