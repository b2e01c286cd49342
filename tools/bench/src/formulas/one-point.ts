// Ranges over 16M values, in a launch of one point.

import { type Device, Tensor } from "@halyard/core";
import { argMax, input, kernel, output, scan, sum } from "@halyard/core/kernel";
import { onCpu, plain } from "../cpu/contenders.ts";
import { MEGA, randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { plainRead, READ_BANDWIDTH } from "../peers/plain-copy.ts";
import { floatsOn, type Launching, launching } from "./launching.ts";

const LENGTH = 16 * MEGA;

const total = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }) =>
  y.set(
    0,
    sum(0, x.shape[0], (i) => x.at(i)),
  ),
);

const largest = kernel({ x: input("float32"), y: output("int32") }, ({ x, y }) =>
  y.set(0, argMax(0, x.shape[0], (i) => x.at(i)).index),
);

const prefixes = kernel({ x: input("float32", ["n"]), y: output("float32", ["n"]) }, ({ x, y }) => {
  scan(
    0,
    x.shape[0],
    (i) => x.at(i),
    (i, soFar) => y.set(i, soFar),
  );
});

/** Small whole numbers of both signs, whose sums are exact in any order. */
const steps = (): Float32Array => randomFloats(LENGTH, 1, 8).map(Math.round);
const scores = (): Float32Array => randomFloats(LENGTH, 1);

export const ONE_POINT = {
  sum(device: Device): Launching {
    const y = Tensor.empty([1], { device });
    return launching(total, [1], { x: floatsOn(device, steps(), [LENGTH]), y }, y);
  },
  argmax(device: Device): Launching {
    const y = Tensor.empty([1], { device, dtype: "int32" });
    return launching(largest, [1], { x: floatsOn(device, scores(), [LENGTH]), y }, y);
  },
  prefixSum(device: Device): Launching {
    const y = Tensor.empty([LENGTH], { device });
    return launching(prefixes, [1], { x: floatsOn(device, steps(), [LENGTH]), y }, y);
  },
};

function readingRow(name: "sum" | "argmax", title: string, expected: () => number): Row {
  return {
    name,
    title: `${title} of 16M values, as one point`,
    trafficBytes: 4 * LENGTH,
    contenders: { [HALYARD]: onCpu(ONE_POINT[name]), [READ_BANDWIDTH]: plainRead(4 * LENGTH) },
    expected: () => ({ values: [expected()] }),
    targets: [speedAtLeast(0.7, READ_BANDWIDTH)],
  };
}

function prefixLoop(x: Float32Array, y: Float32Array): Float32Array {
  for (let i = 0, soFar = 0; i < x.length; i++) {
    soFar += x[i] as number;
    y[i] = soFar;
  }
  return y;
}

export const onePointRows: readonly Row[] = [
  readingRow("sum", "Sum", () => steps().reduce((a, b) => a + b)),
  readingRow("argmax", "Argmax", () => {
    const values = scores();
    return values.indexOf(values.reduce((a, b) => Math.max(a, b)));
  }),
  {
    name: "prefix-sum",
    title: "Prefix sum of 16M values",
    contenders: {
      [HALYARD]: onCpu(ONE_POINT.prefixSum),
      [JAVASCRIPT]: plain(() => {
        const [x, y] = [steps(), new Float32Array(LENGTH)];
        return () => prefixLoop(x, y);
      }),
    },
    expected: () => ({ values: prefixLoop(steps(), new Float32Array(LENGTH)) }),
    targets: [speedAtLeast(1.5, JAVASCRIPT)],
  },
];
