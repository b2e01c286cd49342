// Loads and stores in WGSL, which has no element narrower than a word.

import { dtypeInfo } from "@halyard/core";
import { type ArraySlot, type Dialect, forEachStatement, type KernelProgram, type Printer } from "@halyard/core/plugin";

const bitsOf = ({ dtype }: ArraySlot) => dtypeInfo(dtype).bits;

/** The local that says where an array starts in its binding, which itself starts on the alignment below. */
export const startOf = (array: ArraySlot, print: Printer): string => `${print.name(array)}_start`;

/** The positions of the arrays whose words several points may change at once. */
export function atomicArrays({ body }: KernelProgram): Set<number> {
  const found = new Set<number>();
  forEachStatement(body, (step) => {
    if (step.op === "atomicAdd" || (step.op === "store" && bitsOf(step.array) < 32)) found.add(step.array.index);
  });
  return found;
}

/** Defines a function of a packed array's `position`, in which `shift` is that element's lowest bit in word `word`. */
function packedHelper(verb: string, array: ArraySlot, print: Printer, signature: string, body: string): string {
  const name = `${verb}_${print.name(array)}`;
  const [wordShift, laneMask, laneShift] = bitsOf(array) === 8 ? [2, 3, 3] : [1, 1, 4];
  return print.helper(
    name,
    () => `fn ${name}(position: i32${signature} {
      let word = u32(position) >> ${wordShift}u;
      let shift = (u32(position) & ${laneMask}u) << ${laneShift}u;
      ${body}
    }`,
  );
}

function loadPacked(array: ArraySlot, atomic: boolean, print: Printer): string {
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

function storePacked(array: ArraySlot, print: Printer): string {
  const [word, mask] = [`&${print.name(array)}[word]`, `${2 ** bitsOf(array) - 1}u`];
  const body = `atomicAnd(${word}, ~(${mask} << shift));\natomicOr(${word}, (u32(value) & ${mask}) << shift);`;
  return packedHelper("store", array, print, ", value: i32)", body);
}

/** The part of a dialect that touches arrays. WebGPU makes any index harmless, as guarded loads need. */
export function arrayAccess(
  atomics: ReadonlySet<number>,
  windowSlots: ReadonlySet<ArraySlot>,
): Pick<Dialect, "load" | "store" | "atomicAdd"> {
  const position = (array: ArraySlot, index: string, print: Printer) => print.infix(startOf(array, print), "+", index);
  const element = (array: ArraySlot, index: string, print: Printer) =>
    `${print.name(array)}[${position(array, index, print)}]`;
  return {
    load(array, index, print) {
      const atomic = atomics.has(array.index);
      if (bitsOf(array) === 32)
        return atomic ? `atomicLoad(&${element(array, index, print)})` : element(array, index, print);
      const helper = windowSlots.has(array) ? loadWindow(array, print) : loadPacked(array, atomic, print);
      return print.call(helper, position(array, index, print));
    },
    store(array, index, value, print) {
      if (bitsOf(array) < 32) return `${print.call(storePacked(array, print), position(array, index, print), value)};`;
      const target = element(array, index, print);
      return atomics.has(array.index) ? `atomicStore(&${target}, ${value});` : `${target} = ${value};`;
    },
    atomicAdd: (array, index, value, print) => `atomicAdd(&${element(array, index, print)}, ${value})`,
  };
}
