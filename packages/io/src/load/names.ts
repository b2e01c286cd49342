// Which of a file's tensors a load takes.

import { HalyardError } from "@halyard/core";
import { invalid, quoted } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import { type Entry, unsupportedDType } from "../listing.ts";
import type { StoredTensor } from "./loader.ts";

/** Chooses among a file's tensors. */
export interface NameOptions {
  /** The tensors to load. By default, all. */
  names?: readonly string[];
  /** For tensors of a dtype that Halyard lacks. The default is "refuse", which makes the load UNSUPPORTED. */
  unsupported?: "refuse" | "skip";
}

/** The entries that `names` choose, in the file's order. It checks both options. */
export function chosen<T>(where: string, all: ReadonlyMap<string, T>, options: NameOptions): [string, T][] {
  const { names, unsupported = "refuse" } = options;
  if (unsupported !== "refuse" && unsupported !== "skip")
    throw invalid("unsupported", '"refuse" or "skip"', unsupported);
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

/** A chosen entry as a tensor to load, or undefined where `unsupported` leaves it out. */
export function loadable(where: string, name: string, entry: Entry, options: NameOptions): StoredTensor | undefined {
  const { dtype, shape } = entry;
  if (dtype === undefined) {
    if (options.unsupported === "skip") return undefined;
    throw unsupportedDType(where, entry, 'pass unsupported: "skip" to load the other tensors');
  }
  checkLimit(where, shape.length, "dimensions");
  return { ...entry, name, dtype };
}
