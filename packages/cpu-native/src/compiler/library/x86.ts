// AVX2 at 8 lanes, and AVX-512 at 16. The assembly is in AT&T's order, with the result last. Narrowing is here because
// gcc would do it lane by lane.

import { instruction } from "./assembly.ts";
import { PARTS } from "./memory.ts";

/** The immediates of the rounding instruction. Each has the bit that silences its exception. */
const ROUNDINGS = { nearest: 8, floor: 9, ceil: 10, trunc: 11 };

const one = (head: string, code: string) => instruction("v", head, code);

function floats(type: "f32" | "f64", round: string): string[] {
  const [v, p] = [`${type}v`, type === "f32" ? "ps" : "pd"];
  return [
    one(`${v} multiply_add_${type}(${v} a, ${v} b, ${v} total)`, `vfmadd231${p} %2, %1, %0`),
    one(`${v} sqrt_${type}(${v} a)`, `vsqrt${p} %1, %0`),
    ...["min", "max"].map((name) => one(`${v} p${name}_${type}(${v} a, ${v} b)`, `v${name}${p} %1, %2, %0`)),
    ...Object.entries(ROUNDINGS).map(([name, mode]) =>
      one(`${v} ${name}_${type}(${v} a)`, `${round}${p} $${mode}, %1, %0`),
    ),
  ];
}

/** Not every compiler finds the instructions that widen. */
function integers(type: "i" | "u", lanes: number): string[] {
  const [v, sign, extend] = type === "i" ? ["i32v", "s", "vpmovsx"] : ["u32v", "u", "vpmovzx"];
  // Clang has no register for a vector of 8 bytes, but has one for a double.
  const quarter = lanes === 8 ? "(f64q)a" : "a";
  return [
    ...["min", "max"].map((name) => one(`${v} ${name}_${type}32(${v} a, ${v} b)`, `vp${name}${sign}d %2, %1, %0`)),
    `${v} widen_${type}8(u8q a) { ${v} r; __asm__("${extend}bd %1, %0" : "=v"(r) : "v"(${lanes === 8 ? `(${quarter})[0]` : quarter})); return r; }`,
    one(`${v} widen_${type}16(u16h a)`, `${extend}wd %1, %0`),
    one(`i16v widen_pairs_${type}8(u16h a)`, `${extend}bw %1, %0`),
  ];
}

function common(lanes: number): string[] {
  return [
    ...(["f32", "f64"] as const).flatMap((type) => floats(type, lanes === 16 ? "vrndscale" : "vround")),
    ...(["i", "u"] as const).flatMap((type) => integers(type, lanes)),
    one("f32v f32_from_f16(u16h a)", "vcvtph2ps %1, %0"),
    one("u16h f16_from_f32(f32v a)", "vcvtps2ph $0, %1, %0"),
    one("u32v multiply_pairs(i16v a, i16v b)", "vpmaddwd %2, %1, %0"),
    "u32v dot_i(i16v a, i16v b, u32v total) { return total + multiply_pairs(a, b); }",
  ];
}

const BYTES = [1, 2, 4] as const;

/** Gathers each element's low bytes within each half of the register, and then the halves' words. */
function narrowing(bits: 8 | 16, bytes: readonly string[], words: readonly number[]): string {
  const part = bits === 8 ? PARTS[1] : PARTS[2];
  return `${part} narrow_u${bits}(u32v a) {
  union { u32v whole; ${part} first; } parts = {pick_words(pick_bytes(a, (u32v){${[...bytes, ...bytes].join(", ")}}), (u32v){${words.join(", ")}})};
  return parts.first;
}`;
}

function avx2(): string[] {
  return [
    one("u32v pick_bytes(u32v a, u32v indices)", "vpshufb %2, %1, %0"),
    one("u32v pick_words(u32v a, u32v indices)", "vpermd %1, %2, %0"),
    narrowing(8, ["0x0c080400", "0", "0", "0"], [0, 4]),
    narrowing(16, ["0x05040100", "0x0d0c0908", "0", "0"], [0, 1, 4, 5]),
    'u32 lane_bits(u32v mask) { u32 bits; __asm__("vmovmskps %1, %0" : "=r"(bits) : "x"(mask)); return bits; }',
    ...BYTES.map(
      (bytes) => `u32v gather_words_${8 * bytes}(const void *array, u32v indices) {
  u32v r = {0}, all = ~r;
  __asm__ volatile("vpgatherdd %1, (%2,%3,${bytes}), %0" : "+&x"(r), "+&x"(all) : "r"(array), "x"(indices) : "memory");
  return r;
}`,
    ),
    `void store_32_where(void *array, u32 start, u32v values, u32v mask) {
  __asm__ volatile("vpmaskmovd %2, %3, (%0,%1,4)" : : "r"(array), "r"((i64)(i32)start), "x"(values), "x"(mask) : "memory");
}`,
  ];
}

/** A masked access does not touch the other lanes' elements, and cannot fault on them. */
function avx512(): string[] {
  const stores = { 1: "vpmovdb", 2: "vpmovdw", 4: "vmovdqu32" };
  return [
    'u16 mask_register(u32v mask) { u16 bits; __asm__("vpmovd2m %1, %0" : "=k"(bits) : "v"(mask)); return bits; }',
    "u32 lane_bits(u32v mask) { return mask_register(mask); }",
    one("u8q narrow_u8(u32v a)", "vpmovdb %1, %0"),
    one("u16h narrow_u16(u32v a)", "vpmovdw %1, %0"),
    ...BYTES.flatMap((bytes) => [
      `${PARTS[bytes]} load_${8 * bytes}_partly(const void *array, u32 length, i32 start) {
  u16 inside = mask_register((u32v)((u32v){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + (u32)start < length));
  ${PARTS[bytes]} r;
  __asm__ volatile("vmovdqu${8 * bytes} (%1,%2,${bytes}), %0%{%3%}%{z%}" : "=v"(r) : "r"(array), "r"((i64)start), "Yk"(inside) : "memory");
  return r;
}`,
      `u32v gather_words_${8 * bytes}(const void *array, u32v indices) {
  u32v r = {0};
  u16 all = 0xffff;
  __asm__ volatile("vpgatherdd (%2,%3,${bytes}), %0%{%1%}" : "+&v"(r), "+Yk"(all) : "r"(array), "v"(indices) : "memory");
  return r;
}`,
      `void store_${8 * bytes}_where(void *array, u32 start, u32v values, u32v mask) {
  __asm__ volatile("${stores[bytes]} %2, (%0,%1,${bytes})%{%3%}" : : "r"(array), "r"((i64)(i32)start), "v"(values), "Yk"(mask_register(mask)) : "memory");
}`,
    ]),
    `void scatter_32(void *array, u32v indices, u32v values, u32v mask) {
  u16 bits = mask_register(mask);
  __asm__ volatile("vpscatterdd %3, (%1,%2,4)%{%0%}" : "+Yk"(bits) : "r"(array), "v"(indices), "v"(values) : "memory");
}`,
  ];
}

export function x86(lanes: number): string[] {
  return [...common(lanes), ...(lanes === 16 ? avx512() : avx2())];
}
