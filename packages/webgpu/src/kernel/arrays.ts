// Loads and stores in WGSL, which has no element narrower than a word.

import { dtypeInfo } from "@halyard/core";
import {
  type ArraySlot,
  type Dialect,
  type ExtendedProgram,
  forEachStatement,
  type Printer,
  writesMemory,
} from "@halyard/core/plugin";
import { wordType } from "./types.ts";

const bitsOf = ({ dtype }: ArraySlot) => dtypeInfo(dtype).bits;

/** The local that says where an array starts in its binding, which itself starts on the alignment below. */
export const startOf = (array: ArraySlot, print: Printer): string => `${print.name(array)}_start`;

/** The positions of the arrays whose words several points may change at once. */
export function atomicArrays({ body }: ExtendedProgram): Set<number> {
  const found = new Set<number>();
  forEachStatement(body, (step) => {
    if (!("array" in step) || !writesMemory(step) || step.op === "storeWords") return;
    if (step.op !== "store" || bitsOf(step.array) < 32) found.add(step.array.index);
  });
  return found;
}

/** Defines a function of a packed array's `position`, in which `shift` is that element's lowest bit in word `word`. */
function packedHelper(verb: string, array: ArraySlot, print: Printer, signature: string, body: string): string {
  const name = `${verb}_${print.name(array)}`;
  const [wordShift, elementMask, bitShift] = bitsOf(array) === 8 ? [2, 3, 3] : [1, 1, 4];
  return print.helper(
    name,
    () => `fn ${name}(position: i32${signature} {
      let word = u32(position) >> ${wordShift}u;
      let shift = (u32(position) & ${elementMask}u) << ${bitShift}u;
      ${body}
    }`,
  );
}

function loadNarrow(array: ArraySlot, atomic: boolean, print: Printer): string {
  const bits = bitsOf(array);
  const word = atomic ? `atomicLoad(&${print.name(array)}[word])` : `${print.name(array)}[word]`;
  const widened = array.dtype.startsWith("int")
    ? `i32(${word} << (${32 - bits}u - shift)) >> ${32 - bits}u`
    : `i32((${word} >> shift) & ${2 ** bits - 1}u)`;
  return packedHelper("load", array, print, ") -> i32", `return ${widened};`);
}

function loadWindow(array: ArraySlot, print: Printer): string {
  const name = print.name(array);
  // Where the shift is 0, both are the same word.
  const body = `return i32((${name}[word] >> shift) | (${name}[u32(position + 3i) >> 2u] << ((32u - shift) & 31u)));`;
  return packedHelper("load_four", array, print, ") -> i32", body);
}

function storeNarrow(array: ArraySlot, print: Printer): string {
  const [word, mask] = [`&${print.name(array)}[word]`, `${2 ** bitsOf(array) - 1}u`];
  // Other points may be storing the word's other elements, so only this one's bits are cleared and then set.
  const body = `atomicAnd(${word}, ~(${mask} << shift));\natomicOr(${word}, (u32(value) & ${mask}) << shift);`;
  return packedHelper("store", array, print, ", value: i32)", body);
}

/** WGSL's own may fail for no reason, so this tries until the element is exchanged or is another. */
function compareExchange(array: ArraySlot, print: Printer): string {
  const [name, type] = [`compare_exchange_${print.name(array)}`, wordType(array.dtype)];
  return print.helper(
    name,
    () => `fn ${name}(position: i32, expected: ${type}, value: ${type}) -> ${type} {
      var found = expected;
      loop {
        let result = atomicCompareExchangeWeak(&${print.name(array)}[position], expected, value);
        found = result.old_value;
        if (result.exchanged || found != expected) { break; }
      }
      return found;
    }`,
  );
}

/** The part of a dialect that touches arrays. WebGPU makes any index harmless, as guarded loads need. */
export function arrayAccess(
  atomics: ReadonlySet<number>,
): Pick<Dialect, "load" | "store" | "atomicAdd" | "atomic" | "loadPacked" | "loadWords" | "storeWords"> {
  const position = (array: ArraySlot, index: string, print: Printer) => print.infix(startOf(array, print), "+", index);
  const element = (array: ArraySlot, index: string, print: Printer) =>
    `${print.name(array)}[${position(array, index, print)}]`;
  /** Core asks for one word at a time, and only of narrower elements. */
  const word = (array: ArraySlot, index: string, print: Printer) =>
    `${print.name(array)}[u32(${position(array, index, print)}) >> ${bitsOf(array) === 8 ? 2 : 1}u]`;
  const read = (array: ArraySlot, place: string) => (atomics.has(array.index) ? `atomicLoad(&${place})` : place);
  const write = (array: ArraySlot, place: string, value: string) =>
    atomics.has(array.index) ? `atomicStore(&${place}, ${value});` : `${place} = ${value};`;
  return {
    load(array, index, print) {
      if (bitsOf(array) === 32) return read(array, element(array, index, print));
      return print.call(loadNarrow(array, atomics.has(array.index), print), position(array, index, print));
    },
    store(array, index, value, print) {
      if (bitsOf(array) < 32) return `${print.call(storeNarrow(array, print), position(array, index, print), value)};`;
      return write(array, element(array, index, print), value);
    },
    loadPacked: (array, index, _, print) => print.call(loadWindow(array, print), position(array, index, print)),
    loadWords: (array, index, [name], print) =>
      `let ${name}: i32 = bitcast<i32>(${read(array, word(array, index, print))});`,
    storeWords: (array, index, [value], print) => write(array, word(array, index, print), `bitcast<u32>(${value})`),
    atomic: (op, array, index, operands, print) =>
      op === "compareExchange"
        ? print.call(compareExchange(array, print), position(array, index, print), ...operands)
        : print.call(op, `&${element(array, index, print)}`, ...operands),
    atomicAdd: (array, index, value, print) => `atomicAdd(&${element(array, index, print)}, ${value})`,
  };
}
