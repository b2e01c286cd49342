import { Tensor } from "@halyard/core";
import { attend, remember, rmsNorm, rotate, sample } from "./kernels.ts";
import type { Layer, Llama } from "./llama.ts";

type Floats = Tensor<"float32">;
type Cache = Record<"keys" | "values", Floats>;

/** A prompt goes through the model this many tokens at a time, which bounds the memory for activations. */
const BATCH = 128;

/** The cosines and sines of each position's angles, as [context, 2, pairs]. */
function turnsFor({ config, device }: Llama, context: number, pairs: number): Floats {
  const turns = new Float32Array(context * 2 * pairs).map((_, at) => {
    const angle = Math.floor(at / pairs / 2) * config.ropeBase ** (-(at % pairs) / pairs);
    return at % (2 * pairs) < pairs ? Math.cos(angle) : Math.sin(angle);
  });
  return Tensor.from(turns, { device, shape: [context, 2, pairs] });
}

/** One sequence of up to `context` tokens, and its cache of keys and values. */
export class Decoder implements Disposable {
  /** For the token after the last. */
  readonly logits: Floats;
  readonly #model: Llama;
  readonly #depth: number;
  readonly #tokens: Tensor<"int32">;
  /** That of the first token in the model. Between calls, that of the last. */
  readonly #position: Tensor<"int32">;
  readonly #turns: Floats;
  readonly #caches: readonly Cache[];
  #length = 0;

  constructor(model: Llama, context: number) {
    const { device, config, layers, head } = model;
    const depth = (layers[0] as Layer).q.rows / config.heads;
    this.#model = model;
    this.#depth = depth;
    this.#tokens = Tensor.zeros([context], { device, dtype: "int32" });
    this.#position = Tensor.zeros([], { device, dtype: "int32" });
    this.#turns = turnsFor(model, context, depth / 2);
    this.#caches = layers.map(() => ({
      keys: Tensor.empty([config.groups, depth, context], { device }),
      values: Tensor.empty([config.groups, context, depth], { device }),
    }));
    this.logits = Tensor.empty([1, head.rows], { device });
  }

  /** Queues the work that adds tokens to the sequence. */
  feed(tokens: readonly number[]): void {
    const [start, end] = [this.#length, this.#length + tokens.length];
    if (end > this.#tokens.size) throw new Error(`${end} tokens do not fit in a context of ${this.#tokens.size}`);
    this.#tokens.slice(0, start, end).write(Int32Array.from(tokens));
    for (let first = start; first < end; first += BATCH) {
      this.#position.fill(first);
      this.#forward(Math.min(BATCH, end - first));
    }
    this.#position.fill(end - 1);
    this.#length = end;
  }

  /** Draws tokens to follow those that were fed, until the context is full. Each is one replay of a graph. */
  async *generate({ temperature = 0, seed = 0 } = {}): AsyncGenerator<number> {
    const { stream } = this.#model.device;
    const drawing = { temperature, seed, logits: this.logits, position: this.#position, tokens: this.#tokens };
    using step = stream.capture(() => {
      stream.launch(sample, [1], drawing);
      this.#forward(1);
    });
    while (this.#length < this.#tokens.size) {
      stream.replay(step);
      yield (await this.#tokens.select(0, this.#length++).toArray()) as number;
    }
  }

  #forward(count: number): void {
    const { device, config, hasAdjacentPairs, embedding, layers, norm, head } = this.#model;
    const { heads, groups, epsilon, width } = config;
    const [{ stream }, position, depth] = [device, this.#position, this.#depth];
    const forTokens = (...shape: number[]) => Tensor.empty([count, ...shape], { device });
    using x = forTokens(width);
    using normed = forTokens(width);
    using qkv = forTokens(heads + 2 * groups, depth);
    using scores = forTokens(heads, this.#tokens.size);
    using attended = forTokens(heads, depth);
    using hidden = forTokens((layers[0] as Layer).up.rows);

    const [q, k, v] = [qkv.slice(1, 0, heads), qkv.slice(1, heads, -groups), qkv.slice(1, -groups)];
    const flat = (tensor: Floats) => tensor.reshape([count, -1]);
    const pairs = hasAdjacentPairs
      ? qkv
          .slice(1, 0, -groups)
          .reshape([count, -1, depth / 2, 2])
          .permute([0, 1, 3, 2])
      : qkv.slice(1, 0, -groups).reshape([count, -1, 2, depth / 2]);

    embedding.lookUp(this.#tokens, position, x);
    for (const [index, layer] of layers.entries()) {
      const cache = this.#caches[index] as Cache;
      stream.launch(rmsNorm, [count], { epsilon, x, weight: layer.attentionNorm, y: normed });
      layer.q.multiply(normed, flat(q));
      layer.k.multiply(normed, flat(k));
      layer.v.multiply(normed, flat(v));
      stream.launch(rotate, [count, heads + groups, depth / 2], { position, turns: this.#turns, x: pairs });
      stream.launch(remember, k.shape, { position, k, v, ...cache });
      stream.launch(attend, [count, heads], { position, q, ...cache, scores, y: attended });
      layer.o.multiply(flat(attended), x, "add");

      stream.launch(rmsNorm, [count], { epsilon, x, weight: layer.mlpNorm, y: normed });
      layer.gate.multiply(normed, hidden);
      layer.up.multiply(normed, hidden, "gate");
      layer.down.multiply(hidden, x, "add");
    }
    stream.launch(rmsNorm, [count], { epsilon, x, weight: norm, y: normed });
    head.multiply(normed.slice(0, -1), this.logits);
  }

  [Symbol.dispose](): void {
    const caches = this.#caches.flatMap(({ keys, values }) => [keys, values]);
    for (const tensor of [this.logits, this.#tokens, this.#position, this.#turns, ...caches]) tensor.dispose();
  }
}
