// Conversions between value types.

import { isFloat, type ValueType } from "@halyard/core/plugin";
import { at, isWide, type Node, narrow, signOf, times, widen } from "@halyard/vectoriser";
import { type Code, LANE_COUNT } from "../wasm/opcodes.ts";

/** Builds a vector from scalars, for what Wasm has no vector form of. */
export function assemble(code: Code, shape: "i32x4" | "f32x4" | "i64x2" | "f64x2", scalars: readonly Node[]): Node {
  return scalars.reduce(
    (vector, scalar, lane) => (lane === 0 ? vector : code.opWith(`${shape}.replace_lane`, [lane], vector, scalar)),
    code.op(`${shape}.splat`, at(scalars, 0)),
  );
}

/** Four 32-bit values, exactly, as float64. */
export function toFloat64(code: Code, type: ValueType, vector: Node): Node[] {
  const opcode = isFloat(type) ? "f64x2.promote_low_f32x4" : (`f64x2.convert_low_i32x4_${signOf(type)}` as const);
  return [code.op(opcode, vector), code.op(opcode, code.shuffle([2, 3, 2, 3], vector))];
}

/** Four float64 values, cast to a 32-bit type. */
export function fromFloat64(code: Code, type: ValueType, halves: readonly Node[]): Node {
  const opcode = isFloat(type) ? "f32x4.demote_f64x2_zero" : (`i32x4.trunc_sat_f64x2_${signOf(type)}_zero` as const);
  return code.shuffle([0, 2], code.op(opcode, at(halves, 0)), code.op(opcode, at(halves, 1)));
}

/** The IR's `cast`. */
export function cast(code: Code, from: ValueType, to: ValueType, vectors: readonly Node[]): readonly Node[] {
  const first = at(vectors, 0);
  if (!isFloat(from) && !isFloat(to)) {
    if (isWide(from) === isWide(to)) return vectors;
    return isWide(to) ? widen(code, first, signOf(from)) : [narrow(code, vectors)];
  }
  if (!isWide(from) && !isWide(to)) {
    return [
      code.op(isFloat(to) ? `f32x4.convert_i32x4_${signOf(from)}` : `i32x4.trunc_sat_f32x4_${signOf(to)}`, first),
    ];
  }
  if (!isWide(from)) {
    const doubles = toFloat64(code, from, first);
    return to === "float64" ? doubles : cast(code, "float64", to, doubles);
  }
  if (from === "float64" && !isWide(to)) return [fromFloat64(code, to, vectors)];

  // Between floats and 64-bit integers there are only scalar instructions.
  const scalars = times(LANE_COUNT, (lane) => {
    const scalar = code.opWith(`${isFloat(from) ? "f64x2" : "i64x2"}.extract_lane`, [lane & 1], at(vectors, lane >> 1));
    if (isFloat(from)) return code.op(`i64.trunc_sat_f64_${signOf(to)}`, scalar);
    return code.op(`${isWide(to) ? "f64" : "f32"}.convert_i64_${signOf(from)}`, scalar);
  });
  if (to === "float32") return [assemble(code, "f32x4", scalars)];
  return [0, 2].map((lane) => assemble(code, isFloat(to) ? "f64x2" : "i64x2", scalars.slice(lane, lane + 2)));
}
