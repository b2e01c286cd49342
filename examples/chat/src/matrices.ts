// Weight matrices, in the formats that models are stored in. Each format's one product serves a token or a batch.

import type { Tensor } from "@halyard/core";
import { input, kernel, output, sum, type Value } from "@halyard/core/kernel";

type Int = Value<"int32">;
type Float = Value<"float32">;
type Floats = Tensor<"float32">;

/** Matrices are [rows, columns], and activations [tokens, size]. */
export interface Matrix {
  readonly rows: number;
  /** Sets `y` to x·Wᵀ, adds that to it, or multiplies that by its SiLU. */
  multiply(x: Floats, y: Floats, mode?: Mode): void;
  /** Sets `y` to the rows that the tokens from `position` on name. */
  lookUp(tokens: Tensor<"int32">, position: Tensor<"int32">, y: Floats): void;
}

type Mode = "set" | "add" | "gate";
type Finish = (product: Float, old: Float) => Float;

/** Traces a product for each way to finish it. */
const inEachMode = <K>(trace: (finish: Finish) => K): Record<Mode, K> => ({
  set: trace((product) => product),
  add: trace((product, old) => product.add(old)),
  gate: trace((product, old) => product.mul(old.div(old.neg().exp().add(1)))),
});

const y = output("float32", ["tokens", "rows"]);
const lookedUp = { tokens: input("int32"), position: input("int32", 0), y: output("float32", 2) };

function floatFormat(dtype: "float32" | "float16" | "bfloat16"): (tensor: Tensor) => Matrix {
  const w = input(dtype, ["rows", "columns"]);
  const products = inEachMode((finish) =>
    kernel(
      { w, x: input("float32", ["tokens", "columns"]), y },
      ({ w, x, y }, [t, row]) => {
        const product = sum(0, x.shape[1], (k) => x.at(t, k).mul(w.at(row, k)));
        y.set([t, row], finish(product, y.at(t, row)));
      },
      { name: "multiply" },
    ),
  );
  const lookUp = kernel(
    { w, ...lookedUp },
    ({ w, tokens, position, y }, [t, k]) => y.set([t, k], w.at(tokens.at(position.at().add(t)), k)),
    { name: "lookUp" },
  );
  return (tensor) => {
    const [w, { stream }] = [tensor as Tensor<typeof dtype>, tensor.device];
    return {
      rows: w.shape[0] as number,
      multiply: (x, y, mode = "set") => stream.launch(products[mode], y.shape, { w, x, y }),
      lookUp: (tokens, position, y) => stream.launch(lookUp, y.shape, { w, tokens, position, y }),
    };
  };
}

/**
 * A block holds a float16 scale and then 32 weights. A byte holds `parts` of those, which lie 32 / `parts` apart.
 * `unpack` gives one as an integer.
 */
function blockFormat(dtype: "int8" | "uint8", parts: number, unpack: (byte: Int, part: Int) => Int) {
  const width = 32 / parts;
  const weights = { scales: input("float16", ["rows", "blocks"]), bytes: input(dtype, ["rows", "blocks", width]) };
  const weight = (byte: Int, part: Int, scale: Float) => unpack(byte, part).cast("float32").mul(scale);
  const products = inEachMode((finish) =>
    kernel(
      { ...weights, x: input("float32", ["tokens", "blocks", parts, width]), y },
      ({ scales, bytes, x, y }, [t, row]) => {
        const term = (b: Int, p: Int, k: Int) =>
          x.at(t, b, p, k).mul(weight(bytes.at(row, b, k), p, scales.at(row, b)));
        const product = sum(0, x.shape[1], (b) => sum(0, parts, (p) => sum(0, width, (k) => term(b, p, k))));
        y.set([t, row], finish(product, y.at(t, row)));
      },
      { name: "multiplyBlocks" },
    ),
  );
  const lookUp = kernel(
    { ...weights, ...lookedUp },
    ({ scales, bytes, tokens, position, y }, [t, k]) => {
      const [row, b] = [tokens.at(position.at().add(t)), k.div(32)];
      y.set([t, k], weight(bytes.at(row, b, k.rem(width)), k.rem(32).div(width), scales.at(row, b)));
    },
    { name: "lookUpBlocks" },
  );
  return (blocks: Tensor): Matrix => {
    const { stream } = blocks.device;
    const w = { scales: blocks.view("float16").select(2, 0), bytes: blocks.view(dtype).slice(2, 2) };
    return {
      rows: blocks.shape[0] as number,
      multiply: (x, y, mode = "set") =>
        stream.launch(products[mode], y.shape, { ...w, x: x.reshape([x.shape[0] as number, -1, parts, width]), y }),
      lookUp: (tokens, position, y) => stream.launch(lookUp, y.shape, { ...w, tokens, position, y }),
    };
  };
}

/** By a tensor's dtype, or the name of its quantisation. Kernels are traced when their format is first met. */
const FORMATS: Record<string, () => (tensor: Tensor) => Matrix> = {
  float32: () => floatFormat("float32"),
  float16: () => floatFormat("float16"),
  bfloat16: () => floatFormat("bfloat16"),
  Q8_0: () => blockFormat("int8", 1, (byte) => byte),
  Q4_0: () => blockFormat("uint8", 2, (byte, part) => byte.shr(part.mul(4)).and(15).sub(8)),
};
const traced = new Map<string, (tensor: Tensor) => Matrix>();

/** Throws for a format that has no formula here. */
export function matrixOf(name: string, tensor: Tensor, format: string): Matrix {
  const make = traced.get(format) ?? FORMATS[format]?.();
  if (make === undefined) throw new Error(`${name} is in ${format}; this reads ${Object.keys(FORMATS).join(", ")}`);
  traced.set(format, make);
  return make(tensor);
}
