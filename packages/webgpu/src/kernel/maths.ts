// The operations for which WGSL promises less than the kernel language does.

import type { Dialect, Printer } from "@halyard/core/plugin";
import { POWER } from "./power.ts";

const FUNCTIONS = {
  // WGSL's conversions stop at the largest float below the limit, and leave NaN open. A compiler may assume that there
  // is no NaN, so the test is on bits.
  saturate_i32: `fn saturate_i32(x: f32) -> i32 {
    let is_nan = (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
    return select(select(i32(x), 2147483647i, x >= 2147483648.0), 0i, is_nan);
  }`,
  saturate_u32: `fn saturate_u32(x: f32) -> u32 {
    let is_nan_or_negative = bitcast<u32>(x) > 0x7f800000u;
    return select(select(u32(x), 4294967295u, x >= 4294967296.0), 0u, is_nan_or_negative);
  }`,

  // Some drivers round twice from 2^31 on. Halving, with the lost bit kept as a sticky one, leaves a signed conversion.
  u32_to_f32: `fn u32_to_f32(x: u32) -> f32 {
    return select(f32(i32(x)), 2.0 * f32(i32((x >> 1u) | (x & 1u))), x >= 0x80000000u);
  }`,

  // WGSL's % is a - b * trunc(a / b), which is far off once the quotient is large. This is exact long division of the
  // significands, eight bits at a time. Where there is no remainder, as for b = 0, it makes a NaN from bits.
  fmod: `fn fmod(a: f32, b: f32) -> f32 {
    let x = bitcast<u32>(a) & 0x7fffffffu;
    let y = bitcast<u32>(b) & 0x7fffffffu;
    if (y == 0u || y > 0x7f800000u || x >= 0x7f800000u) { return bitcast<f32>(x | 0x7fc00000u); }
    if (x < y) { return a; }
    if (y < 0x800000u) { return a % b; }
    let divisor = (y & 0x7fffffu) | 0x800000u;
    var rest = ((x & 0x7fffffu) | 0x800000u) % divisor;
    for (var places = (x >> 23u) - (y >> 23u); places > 0u; places -= min(places, 8u)) {
      rest = (rest << min(places, 8u)) % divisor;
    }
    let size = f32(rest) * 0x1p-23f * bitcast<f32>(y & 0x7f800000u);
    return bitcast<f32>(bitcast<u32>(size) | (bitcast<u32>(a) & 0x80000000u));
  }`,

  // sin and cos are accurate only from -π to π. This multiplies by the 64 bits of 1 / 2π that decide the fraction of
  // a turn, in integers, since a compiler may reassociate the usual steps in floats.
  reduce_angle: `fn reduce_angle(x: f32) -> f32 {
    if (abs(x) <= 3.1415925) { return x; }
    var turns_per_radian = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    let significand = (bitcast<u32>(x) & 0x7fffffu) | 0x800000u;
    let first_bit = ((bitcast<u32>(x) >> 23u) & 0xffu) - 118u;
    let word = first_bit / 32u;
    let shift = first_bit % 32u;
    let upper = vec2u(turns_per_radian[word], turns_per_radian[word + 1u]);
    let lower = vec2u(turns_per_radian[word + 1u], turns_per_radian[word + 2u]);
    let window = (upper << vec2u(shift)) | ((lower >> vec2u(1u)) >> vec2u(31u - shift));
    let fraction = significand * window.x + u32(f32(significand) * f32(window.y) * 0x1p-32f);
    return sign(x) * f32(i32(fraction)) * (6.283185307 * 0x1p-32f);
  }`,

  // tanh may be sinh / cosh, which overflows. From 10 on, a float32 rounds it to 1.
  bounded_tanh: `fn bounded_tanh(x: f32) -> f32 {
    return select(tanh(clamp(x, -10.0, 10.0)), sign(x), abs(x) >= 10.0);
  }`,

  // WGSL's == and != may assume that there is no NaN, so `x != x` can be false. Here NaN is found from its bits.
  equal_f32: `fn equal_f32(a: f32, b: f32) -> bool {
    return (a == b) & (max(bitcast<u32>(a) & 0x7fffffffu, bitcast<u32>(b) & 0x7fffffffu) <= 0x7f800000u);
  }`,
} as const;

function callOwn(name: keyof typeof FUNCTIONS, operands: readonly string[], print: Printer): string {
  print.helper(name, () => FUNCTIONS[name]);
  return print.call(name, ...operands);
}

type Operation = Exclude<NonNullable<Dialect["operations"]>["div"], string | undefined>;

const reduced =
  (name: string): Operation =>
  (operands, _, print) =>
    print.call(name, callOwn("reduce_angle", operands, print));

/** WGSL's integer division has the language's meaning, but refuses a constant zero, which the printer then handles. */
const division =
  (operator: string): Operation =>
  ([left = "", right = ""], { operands }, print) =>
    operands[1]?.op === "constant" ? undefined : print.infix(left, operator, right);

const floatEquality: Operation = (operands, { operands: [left] }, print) =>
  left?.type === "float32" ? callOwn("equal_f32", operands, print) : undefined;

/** How WGSL spells the operations that it does not share with C. */
export const OPERATIONS: Dialect["operations"] = {
  abs: "abs",
  min: "min",
  max: "max",
  round: "round",
  sin: reduced("sin"),
  cos: reduced("cos"),
  tanh: (operands, _, print) => callOwn("bounded_tanh", operands, print),
  pow: (operands, _, print) =>
    print.call(
      print.helper("power", () => POWER),
      ...operands,
    ),
  eq: floatEquality,
  ne(operands, value, print) {
    const equal = floatEquality(operands, value, print);
    return equal && print.prefix("!", equal);
  },
  div: division("/"),
  rem: (operands, value, print) =>
    value.type === "float32" ? callOwn("fmod", operands, print) : division("%")(operands, value, print),
  cast(operands, { type, operands: [operand] }, print) {
    if (operand?.type === "uint32" && type === "float32") return callOwn("u32_to_f32", operands, print);
    if (operand?.type !== "float32") return undefined;
    return callOwn(type === "int32" ? "saturate_i32" : "saturate_u32", operands, print);
  },
};
