// A Llama's layers, but for its matrices. A graph's scalars are fixed, so the first token's position is an array.

import { argMax, input, kernel, maximum, output, parallel, sum, type Value } from "@halyard/core/kernel";

type Int = Value<"int32">;

const position = input("int32", 0);

/** Divides each token by its root mean square, and weights it. */
export const rmsNorm = kernel(
  {
    epsilon: "float32",
    x: input("float32", ["t", "n"]),
    weight: input("float32", ["n"]),
    y: output("float32", ["t", "n"]),
  },
  ({ epsilon, x, weight, y }, [t]) => {
    const n = x.shape[1];
    const scale = sum(0, n, (k) => x.at(t, k).mul(x.at(t, k)))
      .div(n.cast("float32"))
      .add(epsilon)
      .rsqrt();
    parallel(0, n, (k) => y.set([t, k], x.at(t, k).mul(scale).mul(weight.at(k))));
  },
  { name: "rmsNorm" },
);

/** Turns each pair of a head by its position's angle, of which `turns` holds the cosine and the sine. */
export const rotate = kernel(
  { position, turns: input("float32", ["context", 2, "pairs"]), x: output("float32", ["t", "heads", 2, "pairs"]) },
  ({ position, turns, x }, [t, h, i]) => {
    const [cos, sin] = [turns.at(position.at().add(t), 0, i), turns.at(position.at().add(t), 1, i)];
    const [a, b] = [x.at(t, h, 0, i), x.at(t, h, 1, i)];
    x.set([t, h, 0, i], a.mul(cos).sub(b.mul(sin)));
    x.set([t, h, 1, i], b.mul(cos).add(a.mul(sin)));
  },
  { name: "rotate" },
);

/** Adds tokens to a layer's cache. Its keys are transposed, so that both products of `attend` run along rows. */
export const remember = kernel(
  {
    position,
    k: input("float32", ["t", "groups", "depth"]),
    v: input("float32", ["t", "groups", "depth"]),
    keys: output("float32", ["groups", "depth", "context"]),
    values: output("float32", ["groups", "context", "depth"]),
  },
  ({ position, k, v, keys, values }, [t, g, d]) => {
    keys.set([g, d, position.at().add(t)], k.at(t, g, d));
    values.set([g, position.at().add(t), d], v.at(t, g, d));
  },
  { name: "remember" },
);

/** Causal attention, in which a group of heads shares its keys and values. */
export const attend = kernel(
  {
    position,
    q: input("float32", ["t", "heads", "depth"]),
    keys: input("float32", ["groups", "depth", "context"]),
    values: input("float32", ["groups", "context", "depth"]),
    scores: output("float32", ["t", "heads", "context"]),
    y: output("float32", ["t", "heads", "depth"]),
  },
  ({ position, q, keys, values, scores, y }, [t, h]) => {
    const [, heads, depth] = q.shape;
    const [g, seen] = [h.mul(keys.shape[0]).div(heads), position.at().add(t).add(1)];
    const [scale, score] = [depth.cast("float32").rsqrt(), (s: Int) => scores.at(t, h, s)];
    parallel(0, seen, (s) =>
      scores.set([t, h, s], sum(0, depth, (d) => q.at(t, h, d).mul(keys.at(g, d, s))).mul(scale)),
    );
    const highest = maximum(0, seen, score);
    parallel(0, seen, (s) => scores.set([t, h, s], score(s).sub(highest).exp()));
    const total = sum(0, seen, score);
    parallel(0, depth, (d) => y.set([t, h, d], sum(0, seen, (s) => score(s).mul(values.at(g, s, d))).div(total)));
  },
  { name: "attend" },
);

function scramble(bits: Value<"uint32">): Value<"uint32"> {
  const mixed = [0x7feb352d, 0x846ca68b].reduce((x, odd) => x.xor(x.shr(16)).mul(odd), bits);
  return mixed.xor(mixed.shr(16));
}

/**
 * Moves on by a token, and draws it from softmax(logits / temperature). The largest logit after Gumbel noise is added
 * is such a draw, so a temperature of 0 gives the likeliest.
 */
export const sample = kernel(
  {
    temperature: "float32",
    seed: "uint32",
    logits: input("float32"),
    position: output("int32", 0),
    tokens: output("int32"),
  },
  ({ temperature, seed, logits, position, tokens }) => {
    const next = position.at().add(1);
    const key = scramble(scramble(seed).add(next.cast("uint32")));
    const uniform = (i: Int) =>
      scramble(scramble(i.cast("uint32")).xor(key))
        .shr(9)
        .cast("float32")
        .add(0.5)
        .div(2 ** 23);
    // WGSL's logarithm may reach 0 just below 1.
    const noise = (i: Int) =>
      uniform(i)
        .log()
        .neg()
        .max(2 ** -24)
        .log()
        .neg();
    tokens.set(next, argMax(0, logits.shape[0], (i) => logits.at(i).add(noise(i).mul(temperature))).index);
    position.set([], next);
  },
  { name: "sample" },
);
