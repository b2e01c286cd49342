import type { Device } from "@halyard/core";
import { loadGguf, loadSafetensors } from "@halyard/io";
import { type ModelFiles, modelFiles, readJson } from "model-hub";
import { type Config, type Llama, llama } from "./llama.ts";
import { type Vocabulary, vocabularyInFiles, vocabularyInGguf } from "./vocabulary.ts";

/** Its memory is freed with the device. */
export interface Loaded {
  readonly model: Llama;
  readonly vocabulary: Vocabulary;
}

interface Rope {
  readonly rope_type?: string;
  readonly type?: string;
  readonly rope_theta?: number;
}

/** Takes the sizes as a file gives them. */
function checked(architecture: unknown, scaling: unknown, sizes: Record<keyof Config, unknown>): Config {
  if (architecture !== "llama") throw new Error(`the model's architecture is ${architecture}; this runs llama`);
  if (scaling !== undefined && scaling !== "default" && scaling !== "none") {
    throw new Error(`the model scales its rotary positions by the rule ${scaling}; this runs only unscaled ones`);
  }
  const missing = Object.entries(sizes).find(([, size]) => !(typeof size === "number" && size > 0));
  if (missing) throw new Error(`the model's configuration gives no positive number for its ${missing[0]}`);
  return sizes as Config;
}

async function fromSafetensors(files: ModelFiles, device: Device): Promise<Loaded> {
  const json = await readJson<Record<string, unknown>>(await files.get("config.json"));
  const rope = (json.rope_parameters ?? json.rope_scaling ?? {}) as Rope;
  const config = checked(json.model_type, rope.rope_type ?? rope.type, {
    layers: json.num_hidden_layers,
    width: json.hidden_size,
    heads: json.num_attention_heads,
    groups: json.num_key_value_heads ?? json.num_attention_heads,
    context: json.max_position_embeddings,
    epsilon: json.rms_norm_eps,
    ropeBase: rope.rope_theta ?? json.rope_theta ?? 10_000,
  });
  const path = files.named
    ? await files.get(files.named)
    : ((await files.find("model.safetensors.index.json")) ?? (await files.get("model.safetensors")));
  const weights = await loadSafetensors(path, { device, resolveShard: files.get });
  return { model: llama(config, weights, device), vocabulary: await vocabularyInFiles(files, json.eos_token_id) };
}

async function fromGguf(path: string, files: ModelFiles, device: Device): Promise<Loaded> {
  const weights = await loadGguf(path, { device });
  const get = (key: string) => weights.metadata.get(`llama.${key}`);
  const config = checked(weights.metadata.get("general.architecture"), get("rope.scaling.type"), {
    layers: get("block_count"),
    width: get("embedding_length"),
    heads: get("attention.head_count"),
    groups: get("attention.head_count_kv") ?? get("attention.head_count"),
    context: get("context_length"),
    epsilon: get("attention.layer_norm_rms_epsilon"),
    ropeBase: get("rope.freq_base") ?? 10_000,
  });
  return { model: llama(config, weights, device), vocabulary: await vocabularyInGguf(weights.metadata, files) };
}

/** `name` is a folder, a file, or a name on the Hugging Face Hub. */
export async function loadModel(name: string, device: Device): Promise<Loaded> {
  const files = modelFiles(name);
  const { named = "" } = files;
  const isGguf = /\.gguf$/i.test(named);
  return (isGguf ? fromGguf(await files.get(named), files, device) : fromSafetensors(files, device)).catch((cause) => {
    if (cause.code !== "OUT_OF_MEMORY") throw cause;
    throw new Error(`${name} is too big for ${device.name}: quantise it, or try another device (${cause.message})`, {
      cause,
    });
  });
}
