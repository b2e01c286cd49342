// 64-bit ARM, at 4 lanes.

import { instruction } from "./assembly.ts";

const UNARY = { sqrt: "fsqrt", nearest: "frintn", floor: "frintm", ceil: "frintp", trunc: "frintz" };

const one = (head: string, code: string) => instruction("w", head, code);

function floats(type: string, shape: string): string[] {
  const v = `${type}v`;
  return [
    one(`${v} multiply_add_${type}(${v} a, ${v} b, ${v} total)`, `fmla %0.${shape}, %1.${shape}, %2.${shape}`),
    ...Object.entries(UNARY).map(([name, code]) =>
      one(`${v} ${name}_${type}(${v} a)`, `${code} %0.${shape}, %1.${shape}`),
    ),
  ];
}

function integers(type: "i" | "u"): string[] {
  const [v, sign] = type === "i" ? ["i32v", "s"] : ["u32v", "u"];
  return [
    ...["min", "max"].map((name) =>
      one(`${v} ${name}_${type}32(${v} a, ${v} b)`, `${sign}${name} %0.4s, %1.4s, %2.4s`),
    ),
    // It saturates, and takes NaN to 0, just as the kernel IR does.
    one(`${v} ${type}32_from_f32(f32v a)`, `fcvtz${sign} %0.4s, %1.4s`),
    one(`${v} widen_${type}16(u16h a)`, `${sign}xtl %0.4s, %1.4h`),
    // Only a float has a register of 4 bytes.
    one(`${v} widen_bytes_${type}8(f32 a)`, `${sign}xtl %0.8h, %1.8b\\n${sign}xtl %0.4s, %0.4h`),
    `${v} widen_${type}8(u8q a) { return widen_bytes_${type}8(((f32q)a)[0]); }`,
    one(`u32v dot_${type}(u8v a, u8v b, u32v total)`, `${sign}dot %0.4s, %1.16b, %2.16b`),
  ];
}

export function neon(): string[] {
  return [
    ...floats("f32", "4s"),
    ...floats("f64", "2d"),
    ...integers("i"),
    ...integers("u"),
    one("f32v f32_from_f16(u16h a)", "fcvtl %0.4s, %1.4h"),
    one("u16h f16_from_f32(f32v a)", "fcvtn %0.4h, %1.4s"),
    one("u32v add_lanes(u32v a)", "addv %s0, %1.4s"),
    "u32 lane_bits(u32v mask) { return add_lanes(mask & (u32v){1, 2, 4, 8})[0]; }",
  ];
}
