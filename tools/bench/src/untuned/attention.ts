import { availableParallelism } from "node:os";
import { Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import { onCpu, plain } from "../cpu/contenders.ts";
import { floatsOn, launching } from "../formulas/launching.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row } from "../harness/suite.ts";
import { NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";

const HEADS = 12;
const TOKENS = 512;
const DEPTH = 64;
const SHAPE = [HEADS, TOKENS, DEPTH];
const SCALE = 1 / Math.sqrt(DEPTH);

const scoresOf = kernel(
  {
    q: input("float32", ["h", "t", "d"]),
    k: input("float32", ["h", "s", "d"]),
    scores: output("float32", ["h", "t", "s"]),
  },
  ({ q, k, scores }, [h, t, s]) =>
    scores.set([h, t, s], sum(0, q.shape[2], (d) => q.at(h, t, d).mul(k.at(h, s, d))).mul(SCALE)),
);

const inputs = () => ({ q: randomFloats(HEADS * TOKENS * DEPTH, 1), k: randomFloats(HEADS * TOKENS * DEPTH, 2) });
const newScores = () => new Float32Array(HEADS * TOKENS * TOKENS);

function plainLoop({ q, k }: ReturnType<typeof inputs>, scores: Float32Array): Float32Array {
  for (let query = 0; query < HEADS * TOKENS; query++) {
    for (let s = 0, key = (query - (query % TOKENS)) * DEPTH; s < TOKENS; s++, key += DEPTH) {
      let total = 0;
      for (let d = 0; d < DEPTH; d++) total += (q[query * DEPTH + d] as number) * (k[key + d] as number);
      scores[query * TOKENS + s] = total * SCALE;
    }
  }
  return scores;
}

export const attentionRow: Row = {
  name: "attention",
  title: "Attention scores, 12 heads of 512 tokens by 64",
  contenders: {
    [HALYARD]: onCpu((device) => {
      const { q, k } = inputs();
      const scores = Tensor.empty([HEADS, TOKENS, TOKENS], { device });
      return launching(
        scoresOf,
        scores.shape,
        { q: floatsOn(device, q, SHAPE), k: floatsOn(device, k, SHAPE), scores },
        scores,
      );
    }),
    [JAVASCRIPT]: plain(() => {
      const [arrays, scores] = [inputs(), newScores()];
      return () => plainLoop(arrays, scores);
    }),
    [TENSORFLOW]: tensorFlow((tf) => {
      const [q, k] = [tf.tensor(inputs().q, SHAPE), tf.tensor(inputs().k, SHAPE)];
      return () => tf.matMul(tf.mul(q, SCALE), tf.transpose(k, [0, 2, 1]));
    }),
    [NUMPY]: numPy("attention", () => ({ ...inputs(), shape: SHAPE }), { threads: availableParallelism() }),
  },
  expected: () => ({ values: plainLoop(inputs(), newScores()), tolerance: 1e-5 }),
  targets: [],
};
