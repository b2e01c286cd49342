// Seeded weights, under the names that the examples look for. They are scaled so that activations stay near 1.

import { type Device, Tensor } from "@halyard/core";
import type { Config } from "chat";

/** Floats between `low` and `high`. The same calls give the same values on any device. */
export function seededOn(device: Device) {
  let state = 1;
  const next = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  return (shape: readonly number[], low: number, high: number): Tensor<"float32"> => {
    const values = new Float32Array(shape.reduce((size, side) => size * side));
    for (let at = 0; at < values.length; at++) values[at] = low + (high - low) * next();
    return Tensor.from(values, { device, shape });
  };
}

/** A Llama as a GGUF file would give it. Its matrices take float16, Q8_0 and Q4_0 in turn. */
export function llamaWeights({ layers, width, heads, groups }: Config, hidden: number, tokens: number, device: Device) {
  const seeded = seededOn(device);
  const [tensors, layouts] = [new Map<string, Tensor>(), new Map<string, { type: string }>()];
  function matrix(name: string, rows: number, columns: number): void {
    const bound = Math.sqrt(3 / columns);
    const formats = [undefined, ["Q8_0", 34, 128], ["Q4_0", 18, 8]] as const;
    const format = formats[layouts.size % formats.length];
    layouts.set(`${name}.weight`, { type: format?.[0] ?? "F16" });
    using values = format ? seeded([rows, columns / 32, format[1]], 0, 256) : seeded([rows, columns], -bound, bound);
    const tensor = values.astype(format ? "uint8" : "float16");
    if (format)
      tensor
        .view("float16")
        .select(2, 0)
        .fill(bound / format[2]);
    tensors.set(`${name}.weight`, tensor);
  }
  const norm = (name: string) => tensors.set(`${name}.weight`, seeded([width], 0.5, 1.5));
  matrix("token_embd", tokens, width);
  norm("output_norm");
  for (let layer = 0; layer < layers; layer++) {
    for (const name of ["attn_norm", "ffn_norm"]) norm(`blk.${layer}.${name}`);
    for (const name of ["attn_q", "attn_output"]) matrix(`blk.${layer}.${name}`, width, width);
    for (const name of ["attn_k", "attn_v"]) matrix(`blk.${layer}.${name}`, (width / heads) * groups, width);
    for (const name of ["ffn_gate", "ffn_up"]) matrix(`blk.${layer}.${name}`, hidden, width);
    matrix(`blk.${layer}.ffn_down`, width, hidden);
  }
  return { tensors, layouts };
}

/** A ResNet with `stages` pairs of blocks. ResNet-18 has 4, and a `width` of 64. */
export function resnetWeights(width: number, stages: number, device: Device): Map<string, Tensor> {
  const seeded = seededOn(device);
  const tensors = new Map<string, Tensor>();
  function convolution(name: string, norm: string, outputs: number, inputs: number, side: number): void {
    const bound = Math.sqrt(3 / (inputs * side * side));
    tensors.set(`${name}.weight`, seeded([outputs, inputs, side, side], -bound, bound));
    for (const part of ["weight", "running_var"]) tensors.set(`${norm}.${part}`, seeded([outputs], 0.8, 1.2));
    for (const part of ["bias", "running_mean"]) tensors.set(`${norm}.${part}`, seeded([outputs], -0.1, 0.1));
  }
  convolution("conv1", "bn1", width, 3, 7);
  let inputs = width;
  for (let block = 0; block < 2 * stages; block++) {
    const [name, outputs] = [`layer${1 + (block >> 1)}.${block & 1}`, width << (block >> 1)];
    convolution(`${name}.conv1`, `${name}.bn1`, outputs, inputs, 3);
    convolution(`${name}.conv2`, `${name}.bn2`, outputs, outputs, 3);
    if (inputs !== outputs) convolution(`${name}.downsample.0`, `${name}.downsample.1`, outputs, inputs, 1);
    inputs = outputs;
  }
  return tensors.set("fc.weight", seeded([100, inputs], -0.1, 0.1)).set("fc.bias", seeded([100], -1, 1));
}
