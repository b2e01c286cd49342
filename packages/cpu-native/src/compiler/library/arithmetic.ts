// Arithmetic in portable C.

import { times } from "@halyard/vectoriser";

const SHUFFLE = `#if defined(__clang__) || __GNUC__ >= 12
#define shuffle __builtin_shufflevector
#else
#define shuffle(a, b, ...) __builtin_shuffle(a, b, (i32v){__VA_ARGS__})
#endif`;

function splat(type: string, count: number): string {
  return `${type}v splat_${type}(${type} x) { return (${type}v){${times(count, () => "x").join(", ")}}; }`;
}

function ofWidth(bits: 32 | 64, lanes: number): string[] {
  const [f, i, u] = [`f${bits}`, `i${bits}`, `u${bits}`];
  const pick = (name: string, test: string) =>
    `${f}v ${name}_${f}(${f}v a, ${f}v b) { return (${f}v)blend((u32v)b, (u32v)a, (u32v)(${test})); }`;
  return [
    ...[f, i, u].map((type) => splat(type, (lanes * 32) / bits)),
    `${f}v abs_${f}(${f}v a) { return (${f}v)((${u}v)a << 1 >> 1); }`,
    `${u}v abs_${i}(${i}v a) { ${u}v sign = (${u}v)(a < 0); return ((${u}v)a ^ sign) - sign; }`,
    pick("pmin", "b < a"),
    pick("pmax", "a < b"),
  ];
}

/** A float64 quotient of 32-bit integers never rounds across a whole number. No divisor may be 0, or overflow. */
function quotient(type: string, lanes: number): string {
  return `${type}v quotient_${type}(${type}v a, ${type}v b) {
  typedef f64 wide __attribute__((vector_size(${8 * lanes})));
  return __builtin_convertvector(__builtin_convertvector(a, wide) / __builtin_convertvector(b, wide), ${type}v);
}`;
}

export function arithmetic(lanes: number): string[] {
  return [
    SHUFFLE,
    "u32v blend(u32v yes, u32v no, u32v mask) { return (yes & mask) | (no & ~mask); }",
    "i32 any_lane(u32v mask) { return lane_bits(mask) != 0; }",
    `i32 all_lanes(u32v mask) { return lane_bits(mask) == ${2 ** lanes - 1}; }`,
    ...ofWidth(32, lanes),
    ...ofWidth(64, lanes),
    quotient("i32", lanes),
    quotient("u32", lanes),
    `u8v look_up_bytes(const u8 *table, u32 length, u8v indices) {
  for (u32 byte = 0; byte < sizeof indices; byte++) indices[byte] = indices[byte] < length ? table[indices[byte]] : 0;
  return indices;
}`,
  ];
}
