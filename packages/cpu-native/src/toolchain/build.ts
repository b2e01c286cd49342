// From C to a kernel that the addon has loaded.

import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HalyardError } from "@halyard/core";
import { cached } from "@halyard/host/disk-cache";
import type { CKernel } from "../compiler/c-kernel.ts";
import type { Id } from "../runtime/addon.ts";
import { runCompiler } from "./compiler.ts";
import type { Toolchain } from "./toolchain.ts";

const CACHE = { platform: "cpu-native", variable: "HALYARD_CPU_NATIVE_CACHE" };
const [SOURCE, LIBRARY] = ["kernel.c", "kernel.so"];

/** Floats are fused only where the code says so, which keeps their bits the same with every compiler. */
export const LANGUAGE_OPTIONS = ["-std=gnu11", "-ffp-contract=off", "-fno-strict-aliasing"];

/** What `loadKernel` needs of a kernel. */
export type Source = Pick<CKernel, "name" | "source" | "options">;

/** Takes the library from the cache, or builds it. Fails with COMPILE_FAILED. */
export async function loadKernel(toolchain: Toolchain, { name, source, options }: Source): Promise<Id> {
  const { addon, compiler, instructionSet, processor } = toolchain;
  const output = ["-shared", "-fPIC", "-pipe", "-o", LIBRARY];
  const all = [...LANGUAGE_OPTIONS, ...instructionSet.options, ...output, SOURCE, ...options];
  let folder: string | undefined;
  try {
    // The loader maps its file, and a later change to that would crash the process. So it gets one that is ours alone.
    const own = await mkdtemp(join(tmpdir(), "halyard-"));
    folder = own;
    const code = await cached(CACHE, JSON.stringify([compiler.identity, processor, all, source]), async () => {
      await writeFile(join(own, SOURCE), source);
      await runCompiler(compiler, all, own);
      return readFile(join(own, LIBRARY));
    });
    await writeFile(join(own, LIBRARY), code);
    return addon.loadKernel(join(own, LIBRARY));
  } catch (cause) {
    const message = `${compiler.name} could not build ${name}: ${(cause as Error).message}`;
    throw new HalyardError("COMPILE_FAILED", message, { cause });
  } finally {
    if (folder !== undefined) await rm(folder, { recursive: true, force: true });
  }
}
