// The immediates of the instructions that use memory.

import { type Node, splitOffset } from "@halyard/vectoriser";
import { type Code, unsigned, type WasmOpcode } from "../wasm/opcodes.ts";
import { LOWEST_ADDRESS } from "../wasm-kernel.ts";

/** An atomic must state its alignment, and a bulk operation names its memories. */
const FIXED_IMMEDIATES: Partial<Record<WasmOpcode, number[]>> = {
  "i32.atomic.rmw.add": [2, 0],
  "i32.atomic.rmw.cmpxchg": [2, 0],
  "memory.copy": [0, 0],
  "memory.fill": [0],
};

type AccessOperands = readonly [address: Node, ...others: Node[]];

/**
 * Moves an address's constant part into the instruction, which saves an addition. That sum does not wrap, but need not:
 * no valid address is less than the constant.
 */
function accessOf(code: Code, [address, ...others]: AccessOperands, lane: readonly number[]): [number[], Node[]] {
  const split = splitOffset(code, address);
  const { root, offset } = split.offset > 0 && split.offset <= LOWEST_ADDRESS ? split : { root: address, offset: 0 };
  return [
    [0, ...unsigned(offset), ...lane],
    [root, ...others],
  ];
}

/** `constant` says that nothing writes the memory, so that an earlier read may serve. */
export function readMemory(
  code: Code,
  opcode: WasmOpcode,
  constant: boolean,
  operands: AccessOperands,
  ...lane: number[]
): Node {
  return code.read(opcode, ...accessOf(code, operands, lane), constant);
}

/** A store, an atomic or a bulk operation. */
export function writeMemory(code: Code, opcode: WasmOpcode, operands: AccessOperands, ...lane: number[]): Node {
  const fixed = FIXED_IMMEDIATES[opcode];
  return fixed ? code.write(opcode, fixed, operands) : code.write(opcode, ...accessOf(code, operands, lane));
}
