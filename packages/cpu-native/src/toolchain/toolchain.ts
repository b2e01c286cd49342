// What the platform needs of the machine: the addon, a processor that it knows, and a compiler that works.

import { cpus } from "node:os";
import { HalyardError } from "@halyard/core";
import { PROBE } from "../compiler/compile.ts";
import { INSTRUCTION_SETS, type InstructionSet, type InstructionSetName } from "../compiler/instruction-sets.ts";
import { type Addon, loadAddon } from "../runtime/addon.ts";
import { loadKernel } from "./build.ts";
import { type Compiler, findCompilers } from "./compiler.ts";

export interface Toolchain {
  readonly addon: Addon;
  readonly compiler: Compiler;
  readonly instructionSet: InstructionSet;
  /** Its model, which the compiler tunes for. */
  readonly processor: string;
  /** The cache that one core has to itself. */
  readonly cacheBytes: number;
}

/** Tiles for a smaller cache would spend their time packing, and those for a larger one gain nothing. */
const CACHE_BYTES = { least: 2 ** 19, most: 2 ** 20 };

function chooseInstructionSet(best: InstructionSetName | ""): InstructionSet {
  if (best === "") {
    throw new HalyardError("UNAVAILABLE", "it needs x86-64 with AVX2 and FMA, or 64-bit ARM. Use the cpu backend");
  }
  const offered = [INSTRUCTION_SETS[best], ...(best === "avx512" ? [INSTRUCTION_SETS.avx2] : [])];
  const wanted = process.env.HALYARD_CPU_NATIVE_LANES;
  const chosen = offered.find(({ lanes }) => !wanted || lanes === Number(wanted));
  if (chosen) return chosen;
  const choices = offered.map(({ lanes }) => lanes).join(" or ");
  const message = `HALYARD_CPU_NATIVE_LANES is ${JSON.stringify(wanted)}, but this processor has ${choices}. Unset it`;
  throw new HalyardError("UNAVAILABLE", message);
}

/** Throws UNAVAILABLE, with the reason and the remedy. */
export async function findToolchain(): Promise<Toolchain> {
  const addon = loadAddon();
  const { instructionSet, cacheBytes } = addon.describeProcessor();
  const machine = {
    addon,
    instructionSet: chooseInstructionSet(instructionSet),
    processor: cpus()[0]?.model ?? "",
    cacheBytes: Math.min(Math.max(cacheBytes || CACHE_BYTES.most, CACHE_BYTES.least), CACHE_BYTES.most),
  };
  const failures: string[] = [];
  for (const compiler of findCompilers()) {
    try {
      addon.destroy(await loadKernel({ ...machine, compiler }, PROBE));
      return { ...machine, compiler };
    } catch (error) {
      failures.push((error as Error).message);
    }
  }
  const remedy = "Set CC to a working clang or gcc, and TMPDIR to a folder that may hold programs";
  throw new HalyardError("UNAVAILABLE", `${failures.join("; ")}. ${remedy}`);
}
