import type { Device, Tensor } from "@halyard/core";
import { type Matrix, matrixOf } from "./matrices.ts";

/** A Llama's sizes. */
export interface Config {
  readonly layers: number;
  readonly width: number;
  readonly heads: number;
  /** The heads of the keys and values. */
  readonly groups: number;
  readonly context: number;
  readonly epsilon: number;
  readonly ropeBase: number;
}

/** Weights by name, as `loadSafetensors` and `loadGguf` give them. Only a GGUF file has `layouts`. */
export interface Weights {
  readonly tensors: ReadonlyMap<string, Tensor>;
  readonly layouts?: ReadonlyMap<string, { readonly type: string }>;
}

/** A model on a device. */
export interface Llama {
  readonly device: Device;
  readonly config: Config;
  /** Whether the two numbers that rotate together are neighbours, and not half a head apart. */
  readonly hasAdjacentPairs: boolean;
  readonly embedding: Matrix;
  readonly layers: readonly Layer[];
  readonly norm: Tensor<"float32">;
  readonly head: Matrix;
}

/** One of the transformer's blocks. */
export type Layer = Record<"q" | "k" | "v" | "o" | "gate" | "up" | "down", Matrix> &
  Record<"attentionNorm" | "mlpNorm", Tensor<"float32">>;

/** Finds a Llama's parts among a file's tensors, which must stay open. */
export function llama(config: Config, { tensors, layouts }: Weights, device: Device): Llama {
  const isGguf = layouts !== undefined;
  const extra = [...tensors.keys()].find((name) => /\.bias$|^rope_/.test(name));
  if (extra !== undefined) throw new Error(`the weights have ${extra}, which a plain Llama does not`);

  /** By its names in transformers and in GGUF. */
  function find(...names: [string, string]): [name: string, tensor: Tensor] {
    const name = `${names[isGguf ? 1 : 0]}.weight`;
    const tensor = tensors.get(name);
    if (tensor === undefined) throw new Error(`the weights have no ${name}`);
    return [name, tensor];
  }
  function matrix(...names: [string, string]): Matrix {
    const [name, tensor] = find(...names);
    return matrixOf(name, tensor, (tensor.dtype === "uint8" && layouts?.get(name)?.type) || tensor.dtype);
  }
  const vector = (...names: [string, string]) => find(...names)[1].astype("float32");

  const embedding = matrix("model.embed_tokens", "token_embd");
  const isTied = !tensors.has(isGguf ? "output.weight" : "lm_head.weight");
  const layers = Array.from({ length: config.layers }, (_, index): Layer => {
    const [layer, block] = [`model.layers.${index}`, `blk.${index}`];
    return {
      attentionNorm: vector(`${layer}.input_layernorm`, `${block}.attn_norm`),
      q: matrix(`${layer}.self_attn.q_proj`, `${block}.attn_q`),
      k: matrix(`${layer}.self_attn.k_proj`, `${block}.attn_k`),
      v: matrix(`${layer}.self_attn.v_proj`, `${block}.attn_v`),
      o: matrix(`${layer}.self_attn.o_proj`, `${block}.attn_output`),
      mlpNorm: vector(`${layer}.post_attention_layernorm`, `${block}.ffn_norm`),
      gate: matrix(`${layer}.mlp.gate_proj`, `${block}.ffn_gate`),
      up: matrix(`${layer}.mlp.up_proj`, `${block}.ffn_up`),
      down: matrix(`${layer}.mlp.down_proj`, `${block}.ffn_down`),
    };
  });
  const head = isTied ? embedding : matrix("lm_head", "output");
  return {
    device,
    config,
    hasAdjacentPairs: isGguf,
    embedding,
    layers,
    norm: vector("model.norm", "output_norm"),
    head,
  };
}
