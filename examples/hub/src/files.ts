import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { hubFinder } from "./hub.ts";

/** The files of one model. Those on the Hub are downloaded when they are first asked for. */
export interface ModelFiles {
  /** The file that the user named, if they named one. */
  readonly named: string | undefined;
  /** A file's path, or undefined if the model has no such file. */
  find(file: string): Promise<string | undefined>;
  /** A file's path. Throws if the model has no such file. */
  get(file: string): Promise<string>;
}

/** `owner/name`, and perhaps one of its files. */
const HUB_NAME = /^(\w[\w.-]*\/\w[\w.-]*)(?:\/(\w[\w.-]*))?$/;

function locate(model: string): Omit<ModelFiles, "get"> {
  if (existsSync(model)) {
    const [folder, named] = statSync(model).isDirectory() ? [model] : [dirname(model), basename(model)];
    return { named, find: async (file) => [join(folder, file)].find(existsSync) };
  }
  const [, name, named] = HUB_NAME.exec(model) ?? [];
  if (name === undefined || /\.(gguf|safetensors)$/.test(name)) {
    throw new Error(`${model} is no file or folder, and no name on the Hub, such as owner/name`);
  }
  return { named, find: hubFinder(name) };
}

/** `model` is a folder, a file, or a name on the Hugging Face Hub. */
export function modelFiles(model: string): ModelFiles {
  const { named, find } = locate(model);
  async function get(file: string): Promise<string> {
    const path = await find(file);
    if (path === undefined) throw new Error(`${model} has no ${file}`);
    return path;
  }
  return { named, find, get };
}

/** Its error names the file. */
export async function readJson<T>(path: string): Promise<T> {
  const text = new TextDecoder().decode(await readFile(path));
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${path} is no JSON in UTF-8 (${(cause as Error).message})`, { cause });
  }
}
