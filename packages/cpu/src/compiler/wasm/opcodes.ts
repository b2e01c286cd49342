// The WebAssembly instructions that the compiler uses, under their names in the specification.

import type { NodeType, Code as VectorCode } from "@halyard/vectoriser";

/** How many 32-bit values a vector holds. */
export const LANE_COUNT = 4;

/** The binary form of each value type. */
export const TYPE_CODES: Readonly<Record<NodeType, number>> = {
  i32: 0x7f,
  i64: 0x7e,
  f32: 0x7d,
  f64: 0x7c,
  vector: 0x7b,
};

/** Instructions that steer, or that name a local, a global or a function. */
export const CONTROL = {
  block: 0x02,
  loop: 0x03,
  if: 0x04,
  else: 0x05,
  end: 0x0b,
  br: 0x0c,
  brIf: 0x0d,
  call: 0x10,
  drop: 0x1a,
  localGet: 0x20,
  localSet: 0x21,
  globalGet: 0x23,
  i32Const: 0x41,
  /** The type of a block that takes and leaves nothing. */
  empty: 0x40,
} as const;

/** Grouped by the type of the result. The high byte, if any, is the prefix. */
const OPCODES = {
  i32: {
    select: 0x1b,
    "i32.load": 0x28,
    "i32.eqz": 0x45,
    "i32.eq": 0x46,
    "i32.ne": 0x47,
    "i32.lt_s": 0x48,
    "i32.lt_u": 0x49,
    "i32.gt_s": 0x4a,
    "i32.gt_u": 0x4b,
    "i32.le_s": 0x4c,
    "i32.le_u": 0x4d,
    "i32.ge_s": 0x4e,
    "i32.ge_u": 0x4f,
    "i32.add": 0x6a,
    "i32.sub": 0x6b,
    "i32.mul": 0x6c,
    "i32.div_u": 0x6e,
    "i32.and": 0x71,
    "i32.or": 0x72,
    "i32.xor": 0x73,
    "i32.shl": 0x74,
    "i32.shr_s": 0x75,
    "i32.shr_u": 0x76,
    "i32x4.extract_lane": 0xfd1b,
    "v128.any_true": 0xfd53,
    "i32x4.all_true": 0xfda3,
    "i32x4.bitmask": 0xfda4,
    "i32.atomic.rmw.add": 0xfe1e,
    "i32.atomic.rmw.cmpxchg": 0xfe48,
  },
  i64: {
    "i64.div_s": 0x7f,
    "i64.div_u": 0x80,
    "i64.shl": 0x86,
    "i64.shr_s": 0x87,
    "i64.shr_u": 0x88,
    "i64.trunc_sat_f64_s": 0xfc06,
    "i64.trunc_sat_f64_u": 0xfc07,
    "i64x2.extract_lane": 0xfd1d,
  },
  f32: {
    "f32.convert_i64_s": 0xb4,
    "f32.convert_i64_u": 0xb5,
  },
  f64: {
    "f64.convert_i64_s": 0xb9,
    "f64.convert_i64_u": 0xba,
    "f64x2.extract_lane": 0xfd21,
  },
  vector: {
    "v128.load": 0xfd00,
    "v128.load8x8_s": 0xfd01,
    "v128.load8x8_u": 0xfd02,
    "v128.load16x4_s": 0xfd03,
    "v128.load16x4_u": 0xfd04,
    "v128.load32_splat": 0xfd09,
    "v128.load64_splat": 0xfd0a,
    "v128.const": 0xfd0c,
    "i8x16.shuffle": 0xfd0d,
    "i8x16.swizzle": 0xfd0e,
    "i32x4.splat": 0xfd11,
    "i64x2.splat": 0xfd12,
    "f32x4.splat": 0xfd13,
    "f64x2.splat": 0xfd14,
    "i32x4.replace_lane": 0xfd1c,
    "i64x2.replace_lane": 0xfd1e,
    "f32x4.replace_lane": 0xfd20,
    "f64x2.replace_lane": 0xfd22,
    "i32x4.eq": 0xfd37,
    "i32x4.ne": 0xfd38,
    "i32x4.lt_s": 0xfd39,
    "i32x4.lt_u": 0xfd3a,
    "i32x4.gt_s": 0xfd3b,
    "i32x4.gt_u": 0xfd3c,
    "i32x4.le_s": 0xfd3d,
    "i32x4.le_u": 0xfd3e,
    "i32x4.ge_s": 0xfd3f,
    "i32x4.ge_u": 0xfd40,
    "f32x4.eq": 0xfd41,
    "f32x4.ne": 0xfd42,
    "f32x4.lt": 0xfd43,
    "f32x4.gt": 0xfd44,
    "f32x4.le": 0xfd45,
    "f32x4.ge": 0xfd46,
    "f64x2.eq": 0xfd47,
    "f64x2.ne": 0xfd48,
    "f64x2.lt": 0xfd49,
    "f64x2.gt": 0xfd4a,
    "f64x2.le": 0xfd4b,
    "f64x2.ge": 0xfd4c,
    "v128.not": 0xfd4d,
    "v128.and": 0xfd4e,
    "v128.andnot": 0xfd4f,
    "v128.or": 0xfd50,
    "v128.xor": 0xfd51,
    "v128.bitselect": 0xfd52,
    "v128.load32_lane": 0xfd56,
    "v128.load64_lane": 0xfd57,
    "v128.load32_zero": 0xfd5c,
    "v128.load64_zero": 0xfd5d,
    "f32x4.demote_f64x2_zero": 0xfd5e,
    "f64x2.promote_low_f32x4": 0xfd5f,
    "i8x16.narrow_i16x8_u": 0xfd66,
    "f32x4.ceil": 0xfd67,
    "f32x4.floor": 0xfd68,
    "f32x4.trunc": 0xfd69,
    "f32x4.nearest": 0xfd6a,
    "i8x16.add": 0xfd6e,
    "f64x2.ceil": 0xfd74,
    "f64x2.floor": 0xfd75,
    "f64x2.trunc": 0xfd7a,
    "i16x8.narrow_i32x4_u": 0xfd86,
    "f64x2.nearest": 0xfd94,
    "i32x4.abs": 0xfda0,
    "i32x4.neg": 0xfda1,
    "i32x4.extend_low_i16x8_s": 0xfda7,
    "i32x4.extend_low_i16x8_u": 0xfda9,
    "i32x4.shl": 0xfdab,
    "i32x4.shr_s": 0xfdac,
    "i32x4.shr_u": 0xfdad,
    "i32x4.add": 0xfdae,
    "i32x4.sub": 0xfdb1,
    "i32x4.mul": 0xfdb5,
    "i32x4.min_s": 0xfdb6,
    "i32x4.min_u": 0xfdb7,
    "i32x4.max_s": 0xfdb8,
    "i32x4.max_u": 0xfdb9,
    "i32x4.dot_i16x8_s": 0xfdba,
    "i64x2.abs": 0xfdc0,
    "i64x2.neg": 0xfdc1,
    "i64x2.extend_low_i32x4_s": 0xfdc7,
    "i64x2.extend_high_i32x4_s": 0xfdc8,
    "i64x2.extend_low_i32x4_u": 0xfdc9,
    "i64x2.extend_high_i32x4_u": 0xfdca,
    "i64x2.shl": 0xfdcb,
    "i64x2.shr_s": 0xfdcc,
    "i64x2.shr_u": 0xfdcd,
    "i64x2.add": 0xfdce,
    "i64x2.sub": 0xfdd1,
    "i64x2.mul": 0xfdd5,
    "i64x2.eq": 0xfdd6,
    "i64x2.ne": 0xfdd7,
    "i64x2.lt_s": 0xfdd8,
    "i64x2.gt_s": 0xfdd9,
    "i64x2.le_s": 0xfdda,
    "i64x2.ge_s": 0xfddb,
    "i64x2.extmul_low_i32x4_u": 0xfdde,
    "i64x2.extmul_high_i32x4_u": 0xfddf,
    "f32x4.abs": 0xfde0,
    "f32x4.neg": 0xfde1,
    "f32x4.sqrt": 0xfde3,
    "f32x4.add": 0xfde4,
    "f32x4.sub": 0xfde5,
    "f32x4.mul": 0xfde6,
    "f32x4.div": 0xfde7,
    "f32x4.pmin": 0xfdea,
    "f32x4.pmax": 0xfdeb,
    "f64x2.abs": 0xfdec,
    "f64x2.neg": 0xfded,
    "f64x2.sqrt": 0xfdef,
    "f64x2.add": 0xfdf0,
    "f64x2.sub": 0xfdf1,
    "f64x2.mul": 0xfdf2,
    "f64x2.div": 0xfdf3,
    "f64x2.pmin": 0xfdf6,
    "f64x2.pmax": 0xfdf7,
    "i32x4.trunc_sat_f32x4_s": 0xfdf8,
    "i32x4.trunc_sat_f32x4_u": 0xfdf9,
    "f32x4.convert_i32x4_s": 0xfdfa,
    "f32x4.convert_i32x4_u": 0xfdfb,
    "i32x4.trunc_sat_f64x2_s_zero": 0xfdfc,
    "i32x4.trunc_sat_f64x2_u_zero": 0xfdfd,
    "f64x2.convert_low_i32x4_s": 0xfdfe,
    "f64x2.convert_low_i32x4_u": 0xfdff,
    "f32x4.relaxed_madd": 0xfd_105,
    "f64x2.relaxed_madd": 0xfd_107,
  },
  none: {
    "memory.copy": 0xfc0a,
    "memory.fill": 0xfc0b,
    "v128.store": 0xfd0b,
    "v128.store8_lane": 0xfd58,
    "v128.store16_lane": 0xfd59,
    "v128.store32_lane": 0xfd5a,
    "v128.store64_lane": 0xfd5b,
  },
} as const;

export type WasmOpcode = { [Result in keyof typeof OPCODES]: keyof (typeof OPCODES)[Result] }[keyof typeof OPCODES];

/** The vectoriser's builder, which here also takes WebAssembly's own instructions. */
export type Code = VectorCode<WasmOpcode>;

/** An instruction without its immediates and operands. */
export interface Instruction {
  readonly type: NodeType | undefined;
  readonly bytes: readonly number[];
}

/** LEB128. */
export function unsigned(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...unsigned(value >>> 7)];
}

/** Signed LEB128 of an int32. */
export function signed(value: number): number[] {
  return value >= -0x40 && value < 0x40 ? [value & 0x7f] : [(value & 0x7f) | 0x80, ...signed(value >> 7)];
}

function bytesOf(opcode: number): number[] {
  const bits = opcode > 0xffff ? 12 : 8;
  return opcode > 0xff ? [opcode >> bits, ...unsigned(opcode % 2 ** bits)] : [opcode];
}

export const INSTRUCTIONS = {} as Record<WasmOpcode, Instruction>;
for (const [result, group] of Object.entries(OPCODES)) {
  const type = result === "none" ? undefined : (result as NodeType);
  for (const [name, opcode] of Object.entries(group))
    INSTRUCTIONS[name as WasmOpcode] = { type, bytes: bytesOf(opcode) };
}
