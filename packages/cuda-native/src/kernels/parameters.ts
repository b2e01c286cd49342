import { dtypeInfo } from "@halyard/core";
import { type ArraySlot, type ScalarSlot, writeScalar } from "@halyard/core/plugin";
import { addressOf, type CudaBlock } from "../memory/buffer.ts";

/** One parameter of a kernel's function, and which of a launch's arrays or scalars it takes. */
export type Parameter = Pick<ArraySlot, "kind" | "index"> | Pick<ScalarSlot, "kind" | "index" | "type">;

/** A function's parameters as one run of bytes, each aligned to its size, with no padding after the last. */
export class ParameterPacker {
  /** The size of each parameter. */
  readonly sizes: readonly number[];
  readonly #fields: readonly { readonly parameter: Parameter; readonly byteOffset: number }[];
  readonly #bytes: Uint8Array;
  readonly #view: DataView;

  constructor(parameters: readonly Parameter[]) {
    const sizeOf = (parameter: Parameter) => dtypeInfo(parameter.kind === "array" ? "uint64" : parameter.type).bytes;
    let end = 0;
    this.sizes = parameters.map(sizeOf);
    this.#fields = parameters.map((parameter) => {
      const byteOffset = Math.ceil(end / sizeOf(parameter)) * sizeOf(parameter);
      end = byteOffset + sizeOf(parameter);
      return { parameter, byteOffset };
    });
    // `writeScalar` gives a bool 4 bytes and CUDA 1. The next field overwrites the rest, or it lands past the end.
    this.#view = new DataView(new ArrayBuffer(end + 3));
    this.#bytes = new Uint8Array(this.#view.buffer, 0, end);
  }

  /** The result is valid until the next call. The driver copies it during the launch. */
  pack(arrays: readonly CudaBlock[], scalars: readonly (number | bigint)[]): Uint8Array {
    for (const { parameter, byteOffset } of this.#fields) {
      const { kind, index } = parameter;
      if (kind === "array") writeScalar(this.#view, byteOffset, "uint64", addressOf(arrays[index] as CudaBlock));
      else writeScalar(this.#view, byteOffset, parameter.type, scalars[index] as number | bigint);
    }
    return this.#bytes;
  }
}
