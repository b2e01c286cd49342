import { HalyardError } from "../../base/error.ts";
import type { Emitter } from "../../ir/emitter.ts";
import type { IrBlock, Node, Statement, StatementOf } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { forEachStatement } from "../../ir/walk.ts";
import type { KernelTarget } from "../launchable.ts";

type Atomic = StatementOf<"atomicAdd" | "atomicMin" | "atomicMax">;

const ARITHMETIC = { atomicAdd: "add", atomicMin: "min", atomicMax: "max" } as const;

const isAtomic = (statement: Statement): statement is Atomic => statement.op in ARITHMETIC;

/** Guesses the element, and exchanges it for the result. That is done again for as long as another point came between. */
function byExchange(out: Emitter, { op, type, operands: [index, guard, value] }: Atomic, array: ArraySlot): Node {
  const bitsType = array.dtype as "int32" | "uint32";
  const known = out.variable(out.constant(bitsType, 0));
  out.loop(0, 2 ** 31 - 1, () => {
    const expected = known.get();
    const result = out.bitcast(bitsType, out.binary(ARITHMETIC[op], out.bitcast(type, expected), value));
    const found = out.emit({
      op: "compareExchange",
      type: bitsType,
      operands: [index, guard, expected, result],
      array,
    });
    known.set(found);
    out.breakIf(out.compare("eq", found, expected));
  });
  return out.bitcast(type, known.get());
}

/** Writes the atomics that the target lacks with `compareExchange`. A float array that has any becomes one of int32. */
export function lowerAtomics(body: IrBlock, { operations = [], platform }: KernelTarget): IrBlock {
  const asBits = new Map<ArraySlot, ArraySlot>();
  forEachStatement(body, (statement) => {
    if (isAtomic(statement) && statement.array.dtype === "float32") {
      asBits.set(statement.array, { ...statement.array, dtype: "int32" });
    }
  });

  return rewrite(body, (statement, out) => {
    if (!("array" in statement)) return out.emit(statement);
    const array = asBits.get(statement.array) ?? statement.array;
    if (isAtomic(statement)) {
      const { op, type } = statement;
      if (type === array.dtype && (op === "atomicAdd" || operations.includes(op))) return out.emit(statement);
      if (operations.includes("compareExchange")) return byExchange(out, statement, array);
      throw new HalyardError("UNSUPPORTED", `the platform ${platform} has no ${op}() on ${type}`);
    }
    if (array === statement.array) return out.emit(statement);
    if (statement.op === "reserve") return out.emit({ ...statement, array });
    const [index, guard, value] = statement.operands as readonly [Node, Node, Node];
    if (statement.op === "load") return out.bitcast("float32", out.load(array, index, guard));
    return void out.store(array, index, out.bitcast("int32", value), guard);
  });
}
