// Keeps a compiler from regrouping float arithmetic, as WGSL lets it: `(x + 12582912) - 12582912` would become x.
// A fence passes a value's bits through an exclusive or with a scalar that is always 0, which the compiler cannot know.

import type { IrBlock, Node, Op, Statement } from "../../ir/nodes.ts";
import type { ScalarSlot } from "../../ir/program.ts";
import { rewrite, withOperands } from "../../ir/rewrite.ts";
import { isFloat, signedOf } from "../../ir/types.ts";
import { constantOf, flatten, isValue, memoryOf, readsMemory } from "../../ir/walk.ts";

/** The operations that round their result. */
const ROUNDING: readonly Op[] = ["add", "sub", "mul", "div", "multiplyAdd"];
/** A compiler looks through these, to what their result is used for. */
const TRANSPARENT: readonly Op[] = ["select", "neg", "abs", "min", "max"];
/** No rule of algebra moves arithmetic across these. */
const OPAQUE: readonly Op[] = ["cast", "bitcast", "floor", "ceil", "trunc", "round", "storePixel", "encodeFloat16"];

const factorsOf = (value: Node): readonly Node[] => (value.op === "mul" ? [value, ...value.operands] : [value]);

/** A product may fuse with the sum that takes it, unless the other term has a factor that could be taken out. */
function mayFuse(product: Node, { op, operands }: Statement): boolean {
  if (product.op !== "mul" || (op !== "add" && op !== "sub")) return false;
  const [left, right] = operands.map(factorsOf) as [Node[], Node[]];
  return !left.some((factor) => right.includes(factor));
}

/** The results of rounding operations that reach something which they could be regrouped with. */
function findExposed(statements: readonly Statement[]): Set<Statement> {
  const reloaded = new Set(statements.filter(readsMemory).map(memoryOf));
  // The variables in which a range keeps its sum of products. Within that sum, regrouping is allowed.
  const sums = new Set(
    statements.flatMap((each) => (each.op === "set" && each.operands[0].op === "multiplyAdd" ? [each.variable] : [])),
  );
  const isInSum = (value: Node) => value.op === "multiplyAdd" || (value.op === "get" && sums.has(value.variable));

  const exposed = new Set<Statement>();
  for (const user of statements.toReversed()) {
    const { op } = user;
    if (OPAQUE.includes(op) || (TRANSPARENT.includes(op) && !exposed.has(user))) continue;
    if (op === "store" && !reloaded.has(user.array)) continue;
    for (const [position, operand] of user.operands.entries()) {
      const staysInSum = isInSum(operand) && (op === "set" || (op === "multiplyAdd" && position === 2));
      if (isFloat(operand.type) && !staysInSum && !mayFuse(operand, user)) exposed.add(operand);
    }
  }
  return new Set([...exposed].filter((value) => ROUNDING.includes(value.op) || isInSum(value as Node)));
}

/** A compiler that can see that a divisor is 0 may give anything. */
function mayShowZero(divisor: Node): boolean {
  if (divisor.op === "constant") return constantOf(divisor) === 0;
  return divisor.op === "get" || divisor.op === "cast" || TRANSPARENT.includes(divisor.op);
}

/** `zero` gives the scalar, and is called only if there is a fence. */
export function fenceFloats(body: IrBlock, zero: () => ScalarSlot): IrBlock {
  const exposed = findExposed(flatten(body));
  return rewrite(body, (statement, out, original) => {
    const fenced = (value: Node): Node => {
      const bits = out.bitcast(signedOf(value.type), value);
      return out.bitcast(value.type, out.binary("xor", bits, out.cast(bits.type, out.scalar(zero()))));
    };
    if (!isValue(statement) || !isFloat(statement.type)) return out.emit(statement);
    const [left, right] = statement.operands as readonly [Node, Node];
    const hidesDivisor = (statement.op === "div" || statement.op === "rem") && mayShowZero(right);
    const value = out.emit(hidesDivisor ? withOperands(statement, [left, fenced(right)]) : statement);
    return exposed.has(original) ? fenced(value) : value;
  });
}
