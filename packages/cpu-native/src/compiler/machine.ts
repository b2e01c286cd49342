// C with vector types, as a machine of the vectoriser.

import { type ComparisonOp, isFloat, type ValueType } from "@halyard/core/plugin";
import {
  at,
  divideSafely,
  isWide,
  type Machine,
  type Node,
  type NodeType,
  narrow,
  signOf,
  splat64,
  widen,
} from "@halyard/vectoriser";
import { ARGUMENT_OPCODES } from "./c/argument-nodes.ts";
import { type Code, ELEMENTS, isVectorType } from "./c/types.ts";
import type { InstructionSet } from "./instruction-sets.ts";
import type { Library } from "./library/library.ts";
import { CACHE_LINE_BYTES } from "./memory/addresses.ts";
import { load, loadPacked, loadTransposed } from "./memory/loads.ts";
import { atomic, store } from "./memory/stores.ts";

const OWN_RESULTS: Record<string, NodeType> = { ...ARGUMENT_OPCODES, element: "i64", table: "i64" };

const shapeOf = (type: ValueType) => (isWide(type) ? "i64v" : "i32v");

function compareIntegers(code: Code, op: ComparisonOp, type: ValueType, left: Node, right: Node): Node {
  return code.op(`${shapeOf(type)}.${op}${op === "eq" || op === "ne" ? "" : `_${signOf(type)}`}`, left, right);
}

function integerExtreme(code: Code, op: "min" | "max", type: ValueType, left: Node, right: Node): Node {
  if (!isWide(type)) return code.op(`${op}_${ELEMENTS[type]}`, left, right);
  return code.op("v.bitselect", left, right, compareIntegers(code, op === "min" ? "lt" : "gt", type, left, right));
}

function shift(code: Code, op: "shl" | "shr", type: ValueType, value: Node, count: Node): Node {
  const name = op === "shl" ? op : `shr_${signOf(type)}`;
  return code.op(`${shapeOf(type)}.${name}${count.type === "vector" ? "_each" : ""}`, value, count);
}

/** A compiler divides by a constant with a multiplication, and otherwise lane by lane, which float64 is faster than. */
function divide(code: Code, op: "div" | "rem", type: ValueType, dividend: Node, divisor: Node, known?: number): Node {
  const opcode =
    isWide(type) || (known ?? 0) > 0 ? `${shapeOf(type)}.div_${signOf(type)}` : `quotient_${ELEMENTS[type]}`;
  return divideSafely(code, { op, type, dividend, divisor, known }, (safe) => code.op(opcode, dividend, safe));
}

function cast(code: Code, from: ValueType, to: ValueType, vectors: readonly Node[]): readonly Node[] {
  const name = `${ELEMENTS[to]}_from_${ELEMENTS[from]}`;
  const converts = isFloat(from) || isFloat(to);
  if (isWide(from) === isWide(to)) return converts ? vectors.map((vector) => code.op(name, vector)) : vectors;
  if (isWide(to)) {
    if (!converts) return widen(code, at(vectors, 0), signOf(from));
    const exact = ["low", "high"].map((half) => code.op(`f64_from_${half}_${ELEMENTS[from]}`, at(vectors, 0)));
    return to === "float64" ? exact : cast(code, "float64", to, exact);
  }
  if (isFloat(to)) return [code.op(name, ...vectors)];
  if (!converts) return [narrow(code, vectors)];
  const [least, most] = to === "int32" ? [-(2n ** 31n), 2n ** 31n - 1n] : [0n, 2n ** 32n - 1n];
  const clamped = cast(code, from, "int64", vectors).map((half) =>
    integerExtreme(
      code,
      "min",
      "int64",
      integerExtreme(code, "max", "int64", half, splat64(code, least)),
      splat64(code, most),
    ),
  );
  return [narrow(code, clamped)];
}

/** Bits that come straight from a load are converted as they were loaded. */
function decodeFloat16(code: Code, bits: Node): Node {
  return code.op("f32_from_f16", /^widen_.16$/.test(bits.opcode) ? at(bits.operands, 0) : code.op("narrow_u16", bits));
}

export function machineFor({ lanes, dotLength }: InstructionSet, library: Library): Machine<string> {
  return {
    lanes,
    cacheLineBytes: CACHE_LINE_BYTES,
    cacheWayBytes: 4096,
    resultOf(opcode) {
      const gives = library.signatureOf(opcode)?.gives;
      if (gives === undefined) return OWN_RESULTS[opcode];
      return gives === "void" ? undefined : isVectorType(gives) ? "vector" : "i32";
    },
    cast,
    compareIntegers,
    integerExtreme,
    shift,
    divide,
    lookUpBytes: (code, table, indices) =>
      code.op("look_up_bytes", code.opWith("table", [...table]), table.length, indices),
    load,
    loadTransposed,
    store,
    atomic,
    multiplyAdd: (code, type, ...operands) => code.op(`multiply_add_${ELEMENTS[type]}`, ...operands),
    decodeFloat16,
    encodeFloat16: (code, value) => code.op("widen_u16", code.op("f16_from_f32", value)),
    dot: (code, left, right, addend, unsigned) => code.op(unsigned ? "dot_u" : "dot_i", left, right, addend),
    loadPacked: (code, array, index, mask) => loadPacked(code, array, index, mask, dotLength as 2 | 4),
  };
}
