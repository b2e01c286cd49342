// The processors that kernels are printed for.

export interface InstructionSet {
  readonly title: string;
  readonly family: "x86" | "arm";
  /** How many 32-bit values a register holds. */
  readonly lanes: 4 | 8 | 16;
  readonly registers: number;
  /** How many products of 8-bit values one instruction adds to each lane. */
  readonly dotLength: 2 | 4 | undefined;
  /** For gcc and clang alike. */
  readonly options: readonly string[];
}

const AVX2 = ["-mavx2", "-mfma", "-mf16c", "-mtune=native"];
/** Tuning for some processors would otherwise make clang split each vector in two. */
const AVX512 = [...AVX2, "-mavx512f", "-mavx512vl", "-mavx512bw", "-mavx512dq", "-mprefer-vector-width=512"];
const NEON = { title: "NEON", family: "arm", lanes: 4, registers: 32 } as const;

export const INSTRUCTION_SETS = {
  avx512: { title: "AVX-512", family: "x86", lanes: 16, registers: 32, dotLength: 2, options: AVX512 },
  avx2: { title: "AVX2", family: "x86", lanes: 8, registers: 16, dotLength: 2, options: AVX2 },
  neon: { ...NEON, dotLength: undefined, options: [] },
  neonDot: { ...NEON, dotLength: 4, options: ["-march=armv8.2-a+dotprod"] },
} as const satisfies Record<string, InstructionSet>;

export type InstructionSetName = keyof typeof INSTRUCTION_SETS;
