import type { Suite } from "../harness/suite.ts";
import { blurRow } from "./blur.ts";
import { matrixProductRow } from "./matrix-product.ts";
import { softmaxRow } from "./softmax.ts";

/** Kernels that the compiler was not tuned on, written in the plainest way: what a user's own kernel can expect. */
export const suite: Suite = { rows: [blurRow, softmaxRow, matrixProductRow] };
