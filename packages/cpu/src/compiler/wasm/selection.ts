// The bytes of one node of the vector IR.

import type { Node } from "@halyard/vectoriser";
import { CONTROL, INSTRUCTIONS, signed, unsigned, type WasmOpcode } from "./opcodes.ts";

/** The index of the type (v128, v128) -> v128, which every module has. */
export const VECTOR_PAIR_TYPE = 0;

/** The vector IR's instructions are WebAssembly's, under names that have no count of lanes. */
const SHAPES: Readonly<Record<string, string>> = {
  v: "v128",
  i32v: "i32x4",
  f32v: "f32x4",
  i64v: "i64x2",
  f64v: "f64x2",
};

const selected = new Map<string, readonly number[]>();

function select(opcode: string): readonly number[] {
  let bytes = selected.get(opcode);
  if (bytes === undefined) {
    const name = opcode
      .replace(/^\w+/, (shape) => SHAPES[shape] ?? shape)
      .replace(/(extend_\w+)(_[su])$/, (all, half, sign) => (opcode.startsWith("i64v") ? `${half}_i32x4${sign}` : all));
    bytes = INSTRUCTIONS[name as WasmOpcode].bytes;
    selected.set(opcode, bytes);
  }
  return bytes;
}

/** All but its operands, its bodies, and the label that it branches to. */
export function bytesOf({ opcode, immediates, constant }: Node): readonly number[] {
  const first = immediates[0] as number;
  switch (opcode) {
    case "i32.const":
      return [CONTROL.i32Const, ...signed(constant as number)];
    case "v.const":
      return [...select(opcode), ...new Uint8Array(Int32Array.from(immediates).buffer)];
    case "v.shuffle":
      return [...select("i8x16.shuffle"), ...immediates.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte))];
    case "get":
      return [CONTROL.localGet, ...unsigned(first)];
    case "set":
      return [CONTROL.localSet, ...unsigned(first)];
    case "call":
      return [CONTROL.call, ...unsigned(first)];
    case "call_if":
      return [CONTROL.if, VECTOR_PAIR_TYPE, CONTROL.call, ...unsigned(first), CONTROL.else, CONTROL.drop, CONTROL.end];
    case "block":
    case "loop":
    case "if":
      return [CONTROL[opcode], CONTROL.empty];
    case "branch":
      return [CONTROL.br];
    case "branch_if":
      return [CONTROL.brIf];
    case "return":
      return [];
    default:
      return immediates.length === 0 ? select(opcode) : [...select(opcode), ...immediates];
  }
}
