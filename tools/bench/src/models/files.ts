import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { modelFiles } from "model-hub";
import { Unavailable } from "../harness/suite.ts";

/** A path in the examples' folder. */
export const inExamples = (path: string): string =>
  fileURLToPath(new URL(`../../../examples/${path}`, import.meta.url));

/** The path of a model's file, which is downloaded once. */
export function download(model: string, file: string): Promise<string> {
  return modelFiles(model)
    .get(file)
    .catch((error) => Promise.reject(new Unavailable(error.message)));
}

/** The path of SmolLM2-135M with every matrix in one of GGUF's types. It is converted once, into build/. */
export async function smolAs(type: string): Promise<string> {
  const path = fileURLToPath(new URL(`../build/smol-${type}.gguf`, import.meta.url));
  if (existsSync(path)) return path;
  let folder = "";
  for (const file of ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]) {
    folder = dirname(await download("HuggingFaceTB/SmolLM2-135M-Instruct", file));
  }
  mkdirSync(dirname(path), { recursive: true });
  const args = [inExamples("chat/test/fixtures/to_gguf.py"), folder, `${path}.partial`, type];
  if (spawnSync(process.env.PYTHON ?? "python3", args).status !== 0) {
    throw new Unavailable("set PYTHON to a Python that has gguf, safetensors and ml_dtypes");
  }
  renameSync(`${path}.partial`, path);
  return path;
}
