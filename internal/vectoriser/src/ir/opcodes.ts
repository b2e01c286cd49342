// The instructions of the vector IR. A vector is bits with no type, as wide as the machine's lanes; an instruction's
// prefix says how it reads them. "i32v" and "f32v" have a value in each lane, and "i64v" and "f64v" one in each two.
// A comparison gives a mask: all ones where it holds, and zeros elsewhere.

type Comparison = "lt" | "le" | "gt" | "ge";

/** On single 32-bit integers, which wrap. `select` takes (yes, no, condition). `div_u` must not divide by 0. */
type ScalarOpcode =
  | "select"
  | `i32.${"eqz" | "eq" | "ne" | `${Comparison | "shr"}_${"s" | "u"}`}`
  | `i32.${"add" | "sub" | "mul" | "div_u" | "and" | "or" | "xor" | "shl"}`;

/** From a vector to one i32. `extract_lane` has the lane as its immediate. */
const REDUCTIONS = ["i32v.extract_lane", "i32v.all_true", "v.any_true"] as const;

/** `andnot` is `a & ~b`, and `bitselect` takes (yes, no, mask). */
type BitOpcode = `v.${"not" | "and" | "andnot" | "or" | "xor" | "bitselect"}`;

/** A shift takes one i32 count. An `extend` widens the low or the high half of the 32-bit lanes. */
type IntegerOpcode =
  | `${"i32v" | "i64v"}.${"add" | "sub" | "mul" | "neg" | "abs" | "shl" | "shr_u"}`
  | `i32v.${"splat" | "lt_s" | "gt_s" | "ge_u" | "min_s" | "max_s" | "max_u"}`
  | `i64v.extend_${"low" | "high"}_${"s" | "u"}`;

/** `pmin(a, b)` is `b < a ? b : a`, and `pmax(a, b)` is `a < b ? b : a`. `nearest` takes ties to even. */
type FloatOpcode = `${"f32v" | "f64v"}.${
  | "add"
  | "sub"
  | "mul"
  | "div"
  | "neg"
  | "abs"
  | "sqrt"
  | "floor"
  | "ceil"
  | "trunc"
  | "nearest"
  | "pmin"
  | "pmax"
  | "eq"
  | "ne"
  | Comparison}`;

/** What `Code.op` takes on every machine. */
export type Opcode = ScalarOpcode | (typeof REDUCTIONS)[number] | BitOpcode | IntegerOpcode | FloatOpcode;

/** What `Code`'s other methods emit, and what their nodes hold. */
export type StructuralOpcode =
  /** `constant` has the value. */
  | "i32.const"
  /** The immediates are each lane's bits. */
  | "v.const"
  /** The immediates pick each lane from the lanes of the first operand, followed by those of the second. */
  | "v.shuffle"
  /** The immediate is the index of a local. */
  | "get"
  | "set"
  /** The immediate is the index of a function. `call_if` calls it only if its last operand is not 0, else gives its first. */
  | "call"
  | "call_if"
  /** These have `bodies`. A loop's body ends with a `branch` back to itself. */
  | "block"
  | "loop"
  | "if"
  /** These have a `target`. */
  | "branch"
  | "branch_if"
  /** Only at a function's end. */
  | "return";

const VECTOR_PREFIX = /^([if](32|64))?v\./;

/** What an instruction gives; undefined if it is a machine's own. */
export function resultOf(opcode: string): "i32" | "vector" | undefined {
  if ((REDUCTIONS as readonly string[]).includes(opcode)) return "i32";
  if (VECTOR_PREFIX.test(opcode)) return "vector";
  return opcode === "select" || /^i32\.\w+$/.test(opcode) ? "i32" : undefined;
}
