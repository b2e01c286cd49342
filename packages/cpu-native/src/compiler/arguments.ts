// `struct arguments`, as the host writes it and as the C declares it: an address and a byte length for each array, then
// the integers that describe the grid, then the scalars.

import { roundUp } from "@halyard/bytes";
import type { DType } from "@halyard/core";
import {
  type ArraySlot,
  type KernelSignature,
  type ScalarSlot,
  type ValueType,
  writeScalar,
} from "@halyard/core/plugin";
import { at, isWide } from "@halyard/vectoriser";

const ELEMENT_TYPES: Record<DType, string> = {
  bool: "u8",
  int8: "i8",
  uint8: "u8",
  int16: "i16",
  uint16: "u16",
  int32: "i32",
  uint32: "u32",
  int64: "i64",
  uint64: "u64",
  float32: "f32",
  float64: "f64",
  // C has no such types everywhere. These come to hand-written kernels alone, which may take them as they like.
  float16: "void",
  bfloat16: "void",
};

const MAX_HINT_LENGTH = 32;

/** Its letter and number alone make it unique and no keyword or macro. What is left of the user's text is for readers. */
export function nameOf({ kind, index, name }: ArraySlot | ScalarSlot): string {
  return [`${kind[0]}${index}`, ...(name.slice(0, MAX_HINT_LENGTH).match(/[A-Za-z0-9]+/g) ?? [])].join("_");
}

/** Ends in its star. */
export function pointerTypeOf({ dtype, writable }: ArraySlot): string {
  return `${writable ? "" : "const "}${ELEMENT_TYPES[dtype]} *`;
}

export function scalarTypeOf(type: ValueType): string {
  return type === "bool" ? "u32" : ELEMENT_TYPES[type];
}

export class ArgumentLayout {
  readonly arrays: readonly ArraySlot[];
  readonly scalars: readonly ScalarSlot[];
  /** The length of what follows the arrays. */
  readonly valueBytes: number;
  readonly #gridFields: readonly string[];
  readonly #scalarOffsets: readonly number[];

  /** Each of `gridFields` is an int32, at four times its position. */
  constructor({ arrays, scalars }: KernelSignature, gridFields: readonly string[]) {
    let end = 4 * gridFields.length;
    this.arrays = arrays;
    this.scalars = scalars;
    this.#gridFields = gridFields;
    this.#scalarOffsets = scalars.map(({ type }) => {
      const bytes = isWide(type) ? 8 : 4;
      end = roundUp(end, bytes) + bytes;
      return end - bytes;
    });
    this.valueBytes = roundUp(end, 8);
  }

  get declaration(): string {
    const members = [
      ...this.arrays.map((array) => `${pointerTypeOf(array)}${nameOf(array)}; i64 bytes_of_${nameOf(array)};`),
      `i32 ${this.#gridFields.join(", ")};`,
      ...this.scalars.map((scalar) => `${scalarTypeOf(scalar.type)} ${nameOf(scalar)};`),
    ];
    return `struct arguments {\n${members.map((member) => `  ${member}\n`).join("")}};`;
  }

  writeScalars(view: DataView, values: readonly (number | bigint)[]): void {
    for (let index = 0; index < values.length; index++) {
      writeScalar(view, at(this.#scalarOffsets, index), at(this.scalars, index).type, at(values, index));
    }
  }
}
