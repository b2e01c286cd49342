import { availableParallelism } from "node:os";
import { Tensor } from "@halyard/core";
import { argMin, input, kernel, output, sum } from "@halyard/core/kernel";
import { onCpu, plain } from "../cpu/contenders.ts";
import { floatsOn, launching } from "../formulas/launching.ts";
import { randomWholeFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row } from "../harness/suite.ts";
import { NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";

const POINTS = 16_384;
const CENTROIDS = 64;
const DEPTH = 64;

const assign = kernel(
  { points: input("float32", ["p", "d"]), centroids: input("float32", ["c", "d"]), nearest: output("int32", ["p"]) },
  ({ points, centroids, nearest }, [p]) => {
    const { index } = argMin(0, centroids.shape[0], (c) =>
      sum(0, points.shape[1], (d) => {
        const gap = points.at(p, d).sub(centroids.at(c, d));
        return gap.mul(gap);
      }),
    );
    nearest.set(p, index);
  },
);

/** Whole numbers, so that every way of finding the distances gives the same ones. */
const inputs = () => ({
  points: randomWholeFloats(POINTS * DEPTH, 1),
  centroids: randomWholeFloats(CENTROIDS * DEPTH, 2),
});

function plainLoop({ points, centroids }: ReturnType<typeof inputs>, nearest: Int32Array): Int32Array {
  for (let p = 0; p < POINTS; p++) {
    for (let c = 0, least = Infinity; c < CENTROIDS; c++) {
      let distance = 0;
      for (let d = 0; d < DEPTH; d++) {
        const gap = (points[p * DEPTH + d] as number) - (centroids[c * DEPTH + d] as number);
        distance += gap * gap;
      }
      if (distance >= least) continue;
      least = distance;
      nearest[p] = c;
    }
  }
  return nearest;
}

/** The libraries expand the square, which turns the distances into a matrix product. */
export const centroidRow: Row = {
  name: "centroid",
  title: "Nearest of 64 centroids, for 16,384 points of 64 values",
  contenders: {
    [HALYARD]: onCpu((device) => {
      const { points, centroids } = inputs();
      const nearest = Tensor.empty([POINTS], { device, dtype: "int32" });
      const args = {
        points: floatsOn(device, points, [POINTS, DEPTH]),
        centroids: floatsOn(device, centroids, [CENTROIDS, DEPTH]),
        nearest,
      };
      return launching(assign, [POINTS], args, nearest);
    }),
    [JAVASCRIPT]: plain(() => {
      const [arrays, nearest] = [inputs(), new Int32Array(POINTS)];
      return () => plainLoop(arrays, nearest);
    }),
    [TENSORFLOW]: tensorFlow((tf) => {
      const [points, centroids] = [
        tf.tensor(inputs().points, [POINTS, DEPTH]),
        tf.tensor(inputs().centroids, [CENTROIDS, DEPTH]),
      ];
      return () => {
        const halfSquares = tf.mul(tf.sum(tf.mul(centroids, centroids), 1), 0.5);
        return tf.argMax(tf.sub(tf.matMul(points, tf.transpose(centroids)), halfSquares), 1);
      };
    }),
    [NUMPY]: numPy("nearest_centroid", () => ({ ...inputs(), depth: DEPTH }), { threads: availableParallelism() }),
  },
  expected: () => ({ values: plainLoop(inputs(), new Int32Array(POINTS)) }),
  targets: [],
};
