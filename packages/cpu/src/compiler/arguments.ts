// The arguments of `run`, as the host writes them and as the module reads them: the division of the grid, then an
// address for each array, then eight bytes for each scalar.

import { isFloat, type KernelSignature, type ValueType, writeScalar } from "@halyard/core/plugin";
import { type ArgumentReader, DIVISION_FIELDS, fromScalar, fromSplat, isWide, type Node } from "@halyard/vectoriser";
import { type Code, unsigned, type WasmOpcode } from "./wasm/opcodes.ts";
import type { WasmLaunch } from "./wasm-kernel.ts";

const ADDRESSES_OFFSET = 4 * DIVISION_FIELDS.length;

/** So many fit in a launch's 32 KiB, beside the division and the most arrays. */
export const MAX_SCALARS = 4061;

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
    const read = (opcode: WasmOpcode, offset: number) =>
      code.opWith(opcode, [0, ...unsigned(offset)], argumentsAddress);
    return {
      division: (field) => read("i32.load", 4 * DIVISION_FIELDS.indexOf(field)),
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
