// Conversions in portable C. A 64-bit value takes two vectors, so these widen one half of a vector, or narrow two.

const convert = (value: string, type: string) => `__builtin_convertvector(${value}, ${type})`;

function widening(name: string, from: string, to: string, half: number): string {
  return `${to}v ${name}(${from}v a) {
  union { ${from}v whole; ${from}h halves[2]; } parts = {a};
  return ${convert(`parts.halves[${half}]`, `${to}v`)};
}`;
}

function narrowing(from: string, to: string): string {
  return `${to}v ${to}_from_${from}(${from}v low, ${from}v high) {
  union { ${to}h halves[2]; ${to}v whole; } parts = {{${convert("low", `${to}h`)}, ${convert("high", `${to}h`)}}};
  return parts.whole;
}`;
}

/** C leaves a float that does not fit undefined, so such lanes convert as 0, and then get the nearer end of the range. */
function saturating(bits: 32 | 64, sign: "i" | "u"): string {
  const [from, to] = [`f${bits}`, `${sign}${bits}`];
  const suffix = bits === 32 ? "f" : "";
  const [least, end] = sign === "i" ? [`-0x1p${bits - 1}`, `0x1p${bits - 1}`] : ["0.0", `0x1p${bits}`];
  const ends = sign === "i" ? `(above >> 1) | ((u${bits}v)(a < ${least}${suffix}) << ${bits - 1})` : "above";
  return `${to}v ${to}_from_${from}(${from}v a) {
  u${bits}v above = (u${bits}v)(a >= ${end}${suffix}), fits = (u${bits}v)(a >= ${least}${suffix}) & ~above;
  return (${to}v)((u${bits}v)${convert(`(${from}v)((u${bits}v)a & fits)`, `${to}v`)} | ${ends});
}`;
}

export function conversions(): string[] {
  const halves = ["low", "high"];
  return [
    ...halves.flatMap((name, half) => [
      widening(`extend_${name}_s_i64`, "i32", "i64", half),
      widening(`extend_${name}_u_i64`, "u32", "u64", half),
      ...["f32", "i32", "u32"].map((from) => widening(`f64_from_${name}_${from}`, from, "f64", half)),
    ]),
    ...["f64", "i64", "u64"].map((from) => narrowing(from, "f32")),
    ...(["i", "u"] as const).flatMap((sign) =>
      ([32, 64] as const).flatMap((bits) => [
        saturating(bits, sign),
        `f${bits}v f${bits}_from_${sign}${bits}(${sign}${bits}v a) { return ${convert("a", `f${bits}v`)}; }`,
      ]),
    ),
    ...["i", "u"].flatMap((sign) => [
      `${sign}32v widen_${sign}8(${sign}8q a) { return ${convert("a", `${sign}32v`)}; }`,
      `${sign}32v widen_${sign}16(${sign}16h a) { return ${convert("a", `${sign}32v`)}; }`,
    ]),
    `u8q narrow_u8(u32v a) { return ${convert("a", "u8q")}; }`,
    `u16h narrow_u16(u32v a) { return ${convert("a", "u16h")}; }`,
  ];
}
