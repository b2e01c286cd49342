import { type Device, openDevice } from "@halyard/core";
import type { Gauge, Suite } from "../harness/suite.ts";
import { convolutionOn, convolutionRow } from "./convolution.ts";
import type { Launching } from "./launching.ts";
import { layersRow } from "./layers.ts";
import { MATRIX_VECTOR, matrixVectorRow } from "./matrix-vector.ts";
import { ONE_POINT, onePointRows } from "./one-point.ts";
import { productOn, productRow } from "./product.ts";
import { softmaxOn, softmaxRow } from "./softmax.ts";

/** The longest kernel comes first, and so also pays for the compiler's own first run. */
const FORMULAS: readonly ((device: Device) => Launching)[] = [
  (device) => convolutionOn(device, false),
  (device) => convolutionOn(device, true),
  (device) => productOn(device, [1000, 999, 1001]),
  softmaxOn,
  ...Object.values(MATRIX_VECTOR),
  ...Object.values(ONE_POINT),
];

const firstLaunch: Gauge = {
  name: "first-launch",
  title: "The slowest of these to compile, in a new process",
  unit: "ms",
  atMost: 100,
  async measure() {
    await using device = await openDevice("cpu");
    const times: number[] = [];
    for (const setUp of FORMULAS) {
      const { compile } = setUp(device);
      await device.synchronize();
      const start = performance.now();
      await compile();
      times.push(performance.now() - start);
    }
    return Math.max(...times);
  },
};

/** Kernels with ranges on the cpu device: each the plain formula, on data in its natural layout. */
export const suite: Suite = {
  rows: [
    productRow("product-cube", [1024, 1024, 1024], false),
    productRow("product-transposed-cube", [1024, 1024, 1024], true),
    productRow("product-ragged", [1000, 999, 1001], false),
    productRow("product-transposed-ragged", [1000, 999, 1001], true),
    convolutionRow(false),
    convolutionRow(true),
    softmaxRow,
    matrixVectorRow("float32"),
    matrixVectorRow("float16"),
    matrixVectorRow("Q8_0"),
    ...onePointRows,
    layersRow,
  ],
  gauges: [firstLaunch],
};
