// The small C functions that kernels are made of. Each is written once in portable C, or once for each family of
// processors where that has an instruction for it. A kernel's file holds only those that it uses.
//
// Instructions are inline assembly. The intrinsics' header takes longer to read than a kernel does to compile, and the
// built-in functions behind it differ between gcc and clang, and between their versions.

import { typeDefinitions } from "../c/types.ts";
import type { InstructionSet } from "../instruction-sets.ts";
import { arithmetic } from "./arithmetic.ts";
import { conversions } from "./conversions.ts";
import { memory } from "./memory.ts";
import { neon } from "./neon.ts";
import { x86 } from "./x86.ts";

export interface Signature {
  readonly takes: readonly string[];
  readonly gives: string;
}

interface Definition {
  readonly text: string;
  readonly signature?: Signature;
}

/** A function's text starts with its result type, or with "cold" if it is rarely called. */
const FUNCTION = /^(cold )?(\w+) (\w+)\(([^)]*)\)/;
const TYPE_OR_MACRO = /^typedef \w+ (\w+)|^#define (\w+)/m;

function parse(text: string): [name: string, Definition] {
  const [, cold, gives = "", name, parameters = ""] = FUNCTION.exec(text) ?? [];
  if (name === undefined) return [TYPE_OR_MACRO.exec(text)?.findLast(Boolean) as string, { text }];
  const takes = parameters.split(", ").map((parameter) => parameter.replace(/ ?\w+$/, ""));
  const prefix = cold ? "static __attribute__((noinline, cold)) " : "static inline ";
  return [name, { text: prefix + text.slice(cold?.length), signature: { takes, gives } }];
}

export class Library {
  readonly #definitions: ReadonlyMap<string, Definition>;

  /** Of two definitions of one name, the later counts. */
  constructor(definitions: readonly string[]) {
    this.#definitions = new Map(definitions.map(parse));
  }

  signatureOf(name: string): Signature | undefined {
    return this.#definitions.get(name)?.signature;
  }

  /** All that `code` uses, each after what it uses itself, and the types first. */
  definitionsFor(code: string): string {
    const seen = new Set<string>();
    const texts: string[] = [];
    const visit = (user: string): void => {
      for (const name of new Set(user.match(/\w+/g))) {
        const definition = seen.has(name) ? undefined : this.#definitions.get(name);
        if (definition === undefined) continue;
        seen.add(name);
        visit(definition.text);
        texts.push(definition.text);
      }
    };
    visit(code);
    const isType = (text: string) => text.startsWith("typedef");
    return [...texts.filter(isType), "", ...texts.filter((text) => !isType(text))].join("\n");
  }
}

const libraries = new Map<InstructionSet, Library>();

export function libraryFor(set: InstructionSet): Library {
  const { lanes, family } = set;
  const own = family === "x86" ? x86 : neon;
  const library =
    libraries.get(set) ??
    new Library([typeDefinitions, arithmetic, conversions, memory, own].flatMap((definitions) => definitions(lanes)));
  libraries.set(set, library);
  return library;
}
