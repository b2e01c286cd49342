import type { Suite } from "../harness/suite.ts";
import { chainRow } from "./chain.ts";
import { castRow, productRow, softmaxRow } from "./formulas.ts";
import { creationsGauge, preprocessRow } from "./preprocess.ts";

/** The webgpu device, beside peers on the same adapter. */
export const suite: Suite = {
  rows: [chainRow(), preprocessRow(), productRow(), softmaxRow(), castRow()],
  gauges: [creationsGauge()],
};
