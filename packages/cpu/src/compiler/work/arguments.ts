// The arguments of `run`, as the host writes them and as the module reads them: the division of the grid, then an
// address for each array, then eight bytes for each scalar.

import {
  type ArraySlot,
  type KernelSignature,
  type ScalarSlot,
  type ValueType,
  writeScalar,
} from "@halyard/core/plugin";
import { fromScalar, fromSplat, isFloat, isWide, type Lanes } from "../lanes/lanes.ts";
import type { Code } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import { type Opcode, unsigned } from "../wasm/opcodes.ts";
import type { WasmLaunch } from "../wasm-kernel.ts";

/** The byte offset of each int32 that says how the grid divides. Tiles are measured in steps. */
export const DIVISION = { rows: 0, columns: 4, tileHeight: 8, tileWidth: 12, tilesDown: 16, tilesAcross: 20 } as const;

const ADDRESSES_OFFSET = 24;

/** Reads a launch's arguments inside the module. */
export interface ArgumentReader {
  division(field: keyof typeof DIVISION): Node;
  address(array: ArraySlot): Node;
  scalar(scalar: ScalarSlot): Lanes;
}

export class ArgumentLayout {
  readonly byteLength: number;
  readonly #scalarsOffset: number;
  readonly #scalarTypes: readonly ValueType[];

  constructor({ arrays, scalars }: KernelSignature) {
    this.#scalarsOffset = ADDRESSES_OFFSET + 8 * Math.ceil(arrays.length / 2);
    this.#scalarTypes = scalars.map(({ type }) => type);
    this.byteLength = 16 * Math.ceil((this.#scalarsOffset + 8 * scalars.length) / 16);
  }

  /** Writes all but the division. */
  write(view: DataView, byteOffset: number, { addresses, scalars }: WasmLaunch): void {
    for (let index = 0; index < addresses.length; index++) {
      view.setUint32(byteOffset + ADDRESSES_OFFSET + 4 * index, addresses[index] as number, true);
    }
    for (let index = 0; index < scalars.length; index++) {
      const type = this.#scalarTypes[index] as ValueType;
      writeScalar(view, byteOffset + this.#scalarsOffset + 8 * index, type, scalars[index] as number | bigint);
    }
  }

  reader(code: Code, argumentsAddress: Node): ArgumentReader {
    // Nothing changes the arguments, so these loads are pure, and leave every loop.
    const read = (opcode: Opcode, offset: number) => code.opWith(opcode, [0, ...unsigned(offset)], argumentsAddress);
    return {
      division: (field) => read("i32.load", DIVISION[field]),
      address: ({ index }) => read("i32.load", ADDRESSES_OFFSET + 4 * index),
      scalar: ({ index, type }) => {
        const offset = this.#scalarsOffset + 8 * index;
        if (isWide(type)) return fromSplat(code, type, read("v128.load64_splat", offset));
        return isFloat(type)
          ? fromSplat(code, type, read("v128.load32_splat", offset))
          : fromScalar(code, type, read("i32.load", offset));
      },
    };
  }
}
