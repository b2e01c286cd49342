import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Op } from "../../ir/nodes.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { KernelTarget } from "../launchable.ts";
import { countLeadingZeros, countOneBits, mulHigh } from "./bits.ts";
import { atan2, FUNCTIONS } from "./functions.ts";
import { decodeFloat16, encodeFloat16 } from "./halves.ts";

type Expansions = Partial<Record<Op, (out: Emitter, ...operands: Node[]) => Node>>;

function expand(body: IrBlock, expansions: Expansions, kept: readonly Op[]): IrBlock {
  return rewrite(body, (statement, out) => {
    const expansion = expansions[statement.op];
    return expansion && !kept.includes(statement.op) ? expansion(out, ...statement.operands) : out.emit(statement);
  });
}

/** Writes the float functions that no backend has in operations that some do. */
export function expandFunctions(body: IrBlock): IrBlock {
  return expand(body, { ...FUNCTIONS, atan2 }, []);
}

/** Writes each optional operation that the target does not list in those that every backend has. */
export function expandOptional(body: IrBlock, { operations = [], looseFloats = false }: KernelTarget): IrBlock {
  const expansions: Expansions = {
    countOneBits,
    countLeadingZeros,
    mulHigh,
    multiplyAdd: (out, left, right, addend) => out.add(out.mul(left, right), addend),
    decodeFloat16,
    encodeFloat16: (out, value) => encodeFloat16(out, value, looseFloats),
  };
  return expand(body, expansions, operations);
}
