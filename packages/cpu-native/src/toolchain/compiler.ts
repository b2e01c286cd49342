// Finds the machine's C compiler, and runs it.

import { execFile } from "node:child_process";
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { basename, delimiter, resolve } from "node:path";
import { HalyardError } from "@halyard/core";
import { countCores } from "@halyard/host/cores";

export interface Compiler {
  /** What messages call it. */
  readonly name: string;
  readonly path: string;
  /** The words that followed it in `CC`. */
  readonly leadingArguments: readonly string[];
  /** Changes when it is upgraded. Asking it for its version would take longer than loading a cached kernel. */
  readonly identity: string;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function locate(program: string, leadingArguments: readonly string[] = []): Compiler | undefined {
  const folders = program.includes("/") ? ["."] : (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const path = folders.map((folder) => resolve(folder, program)).find(isProgram);
  if (path === undefined) return undefined;
  const { size, mtimeMs } = statSync(path);
  const identity = JSON.stringify([path, realpathSync(path), size, mtimeMs, leadingArguments]);
  return { name: [basename(path), ...leadingArguments].join(" "), path, leadingArguments, identity };
}

/** The one that `CC` names, or else those on the PATH, best first. Throws UNAVAILABLE where there is none. */
export function findCompilers(): Compiler[] {
  const chosen = process.env.CC?.trim();
  const [program = "", ...words] = chosen?.split(/\s+/) ?? [];
  const found = chosen ? [locate(chosen) ?? locate(program, words)] : [locate("clang"), locate("gcc")];
  const compilers = found.filter((compiler) => compiler !== undefined);
  if (compilers.length > 0) return compilers;
  throw new HalyardError(
    "UNAVAILABLE",
    chosen
      ? `CC is ${JSON.stringify(chosen)}, which is no program. Set it to clang or gcc, or unset it`
      : "it needs a C compiler, and neither clang nor gcc is on the PATH. Install one, or set CC",
  );
}

let running = 0;
const waiting: (() => void)[] = [];

/** Runs it in `folder`, with at most one at a time for each core. Rejects with its messages. */
export async function runCompiler(compiler: Compiler, options: readonly string[], folder: string): Promise<void> {
  if (running < countCores()) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    await new Promise<void>((resolve, reject) => {
      const settings = { cwd: folder, maxBuffer: Infinity };
      execFile(compiler.path, [...compiler.leadingArguments, ...options], settings, (cause, _, messages) =>
        cause ? reject(new Error(messages.trim() || cause.message, { cause })) : resolve(),
      );
    });
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}
