// WebAssembly SIMD, as a machine of the vectoriser.

import type { Machine } from "@halyard/vectoriser";
import { cast } from "./arithmetic/casts.ts";
import { decodeFloat16, multiplyAdd } from "./arithmetic/floats.ts";
import { compareIntegers, divide, integerExtreme, shift } from "./arithmetic/integers.ts";
import { lookUpBytes } from "./arithmetic/shuffles.ts";
import { atomic } from "./memory/atomics.ts";
import { load, loadPairs, loadTransposed } from "./memory/loads.ts";
import { store } from "./memory/stores.ts";
import { INSTRUCTIONS, LANE_COUNT, type WasmOpcode } from "./wasm/opcodes.ts";

export const WASM_MACHINE: Machine<WasmOpcode> = {
  lanes: LANE_COUNT,
  // WebAssembly cannot ask for these two, but they hold for nearly every x86-64 and ARM processor.
  cacheLineBytes: 64,
  cacheWayBytes: 4096,
  resultOf: (opcode) => INSTRUCTIONS[opcode].type,
  cast,
  compareIntegers,
  integerExtreme,
  shift,
  divide,
  lookUpBytes,
  load,
  loadTransposed,
  store,
  atomic,
  multiplyAdd,
  decodeFloat16,
  dot: (code, left, right, addend) => code.op("i32x4.add", addend, code.op("i32x4.dot_i16x8_s", left, right)),
  loadPacked: loadPairs,
};
