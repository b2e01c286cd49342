// The instructions that read a launch's arguments. Nothing changes those, so each is pure, and leaves every loop.

import { dtypeInfo } from "@halyard/core";
import { isFloat } from "@halyard/core/plugin";
import {
  type ArgumentReader,
  type ArrayInMemory,
  at,
  DIVISION_FIELDS,
  fromScalar,
  fromSplat,
  isWide,
  type Node,
} from "@halyard/vectoriser";
import { type ArgumentLayout, nameOf, pointerTypeOf } from "../arguments.ts";
import type { Expression } from "./expressions.ts";
import { type Code, ELEMENTS } from "./types.ts";

/** What each gives. Its immediate is the position of a field or a slot. */
export const ARGUMENT_OPCODES = { division: "i32", array: "i64", length: "i32", word: "i32", splat: "vector" } as const;

export function readArguments(code: Code, args: Node): ArgumentReader {
  const read = (opcode: keyof typeof ARGUMENT_OPCODES, position: number) => code.opWith(opcode, [position], args);
  return {
    division: (field) => read("division", DIVISION_FIELDS.indexOf(field)),
    address: ({ index }) => read("array", index),
    scalar: ({ index, type }) =>
      isFloat(type) || isWide(type)
        ? fromSplat(code, type, read("splat", index))
        : fromScalar(code, type, read("word", index)),
  };
}

/** How many elements an array has. */
export function lengthOf(code: Code, { slot, address }: ArrayInMemory): Node {
  return code.opWith("length", [slot.index], ...address.operands);
}

/** The value of one of these instructions, and the name to keep it under. Undefined for any other. */
export function printArgument(node: Node, layout: ArgumentLayout): (Expression & { name: string }) | undefined {
  const position = at(node.immediates, 0);
  const member = (name: string, type: string) => ({ name, type, text: `args->${name}` });
  switch (node.opcode) {
    case "division":
      return member(at(DIVISION_FIELDS, position), "u32");
    case "array":
      return member(nameOf(at(layout.arrays, position)), pointerTypeOf(at(layout.arrays, position)));
    case "length": {
      const array = at(layout.arrays, position);
      const text = `args->bytes_of_${nameOf(array)} / ${dtypeInfo(array.dtype).bytes}`;
      return { name: `length_of_${nameOf(array)}`, type: "u32", text };
    }
    case "word":
      return member(nameOf(at(layout.scalars, position)), "u32");
    case "splat": {
      const scalar = at(layout.scalars, position);
      const element = ELEMENTS[scalar.type];
      return { name: nameOf(scalar), type: `${element}v`, text: `splat_${element}(args->${nameOf(scalar)})` };
    }
    default:
      return undefined;
  }
}
