import { HalyardError } from "@halyard/core";
import { invalid, quoted } from "../errors.ts";

/** Chooses among a file's tensors. */
export interface NameOptions {
  /** The tensors to load. By default, all. */
  names?: readonly string[];
}

/** The entries that `names` choose, in the file's order. */
export function chosen<T>(where: string, all: ReadonlyMap<string, T>, { names }: NameOptions): [string, T][] {
  if (names === undefined) return [...all];
  if (!Array.isArray(names)) throw invalid("names", "an array of strings", names);
  const wanted = new Set(names);
  for (const name of wanted) {
    if (all.has(name)) continue;
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `${where} has no tensor ${quoted(name)}; it has ${quoted([...all.keys()])}`,
    );
  }
  return [...all].filter(([name]) => wanted.has(name));
}
