import type { Phases, VectorFunction } from "@halyard/vectoriser";
import type { ArgumentLayout } from "../arguments.ts";
import type { Library } from "../library/library.ts";
import { printFunction } from "./function.ts";

/** A whole file: what it uses of the library, its arguments, and its functions, of which the last is exported. */
export function* printModule(
  functions: readonly VectorFunction[],
  layout: ArgumentLayout,
  library: Library,
): Phases<string> {
  const last = functions.length - 1;
  const names = functions.map(
    ({ name }, index) => `halyard_${name.replace(/\W+/g, "_")}${index < last ? `_${index}` : ""}`,
  );
  const parts = [layout.declaration];
  for (const index of functions.keys()) {
    yield;
    // A compiler takes longer over one long function than over several short ones.
    const linkage = index < last ? "static __attribute__((noinline)) " : "";
    parts.push(linkage + printFunction(index, { layout, library, names, functions }));
  }
  const code = parts.join("\n\n");
  return `${library.definitionsFor(code)}\n\n${code}\n`;
}
