// Encodes a module around its functions.

import type { NodeType, VectorFunction } from "@halyard/vectoriser";
import { MAX_PAGES } from "../wasm-kernel.ts";
import { encodeFunction } from "./function.ts";
import { CONTROL, TYPE_CODES, unsigned } from "./opcodes.ts";

type Bytes = readonly number[];

const MAGIC_AND_VERSION = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTIONS = { type: 1, import: 2, function: 3, global: 6, export: 7, code: 10 };
const KINDS = { function: 0, memory: 2 };
const LIMITS = { unshared: 1, shared: 3 };
const FUNCTION_TYPE = 0x60;
const MUTABLE = 1;

const sized = (bytes: Bytes) => unsigned(bytes.length).concat(bytes);
/** The names are this package's own, and ASCII. Jest's jsdom has no TextEncoder. */
const text = (name: string) => sized(Array.from(name, (letter) => letter.charCodeAt(0)));
const typeList = (types: readonly NodeType[]) => sized(types.map((type) => TYPE_CODES[type]));

function section(id: number, entries: readonly Bytes[]): Bytes {
  return [id].concat(sized(unsigned(entries.length).concat(...entries)));
}

function signature({ parameters, results }: Pick<VectorFunction, "parameters" | "results">): Bytes {
  return [FUNCTION_TYPE, ...typeList(parameters), ...typeList(results)];
}

/** A module that imports `env.memory` and exports its last function as `run`. Its one global stays 0. */
export function encodeModule(functions: readonly VectorFunction[], shared: boolean): Uint8Array<ArrayBuffer> {
  const limits = [shared ? LIMITS.shared : LIMITS.unshared, 0, ...unsigned(MAX_PAGES)];
  const vectorPair = signature({ parameters: ["vector", "vector"], results: ["vector"] });
  return new Uint8Array(
    MAGIC_AND_VERSION.concat(
      section(SECTIONS.type, [vectorPair, ...functions.map(signature)]),
      section(SECTIONS.import, [[...text("env"), ...text("memory"), KINDS.memory, ...limits]]),
      section(
        SECTIONS.function,
        functions.map((_, index) => unsigned(index + 1)),
      ),
      section(SECTIONS.global, [[TYPE_CODES.i32, MUTABLE, CONTROL.i32Const, 0, CONTROL.end]]),
      section(SECTIONS.export, [[...text("run"), KINDS.function, ...unsigned(functions.length - 1)]]),
      section(
        SECTIONS.code,
        functions.map((entry) => sized(encodeFunction(entry))),
      ),
    ),
  );
}
