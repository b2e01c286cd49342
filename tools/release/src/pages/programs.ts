// The examples of pages as files, from which today's packages can be imported.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { transform } from "esbuild";
import { run } from "../run.ts";
import { type Example, examplesOf } from "./examples.ts";
import { readPage } from "./page.ts";

/** An example that has been written to `file`. */
export interface Program extends Example {
  page: string;
  file: string;
}

/** Chromium's software driver is added to those that the machine has, so that WebGPU's examples run without a GPU. */
const WITH_SWIFTSHADER = { VK_ADD_DRIVER_FILES: "/usr/lib/chromium/vk_swiftshader_icd.json" };

/** Writes the examples of `pages`, which are paths from `root`, to `folder`, in place of what was there. */
export function writePrograms(root: string, pages: readonly string[], folder: string): Program[] {
  rmSync(folder, { recursive: true, force: true });
  return pages.flatMap((page) =>
    examplesOf(readPage(page, root)).map((example) => {
      const file = join(folder, page, `${example.line}.${example.language}`);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, example.code);
      return { ...example, page, file };
    }),
  );
}

/** Runs a program beside its file, and gives what it prints. */
export async function runProgram({ language, code, file }: Program): Promise<string> {
  const script = file.replace(/\.ts$/, ".js");
  if (language === "ts") writeFileSync(script, (await transform(code, { loader: "ts", target: "node20" })).code);
  return run(process.execPath, [script], { cwd: dirname(file), env: WITH_SWIFTSHADER });
}
