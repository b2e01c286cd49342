import type { Suite } from "../harness/suite.ts";
import { blurRow } from "./blur.ts";
import { chainRow } from "./chain.ts";
import { float16Row } from "./float16.ts";
import { mandelbrotRow } from "./mandelbrot.ts";
import { preprocessRow } from "./preprocess.ts";
import { saxpyRow } from "./saxpy.ts";
import { tanhRow } from "./tanh.ts";
import { transposeRow } from "./transpose.ts";

/** Kernels on the cpu device. */
export const suite: Suite = {
  rows: [preprocessRow(), tanhRow(), saxpyRow(), transposeRow(), float16Row(), mandelbrotRow(), blurRow, chainRow()],
};
