import type { Suite } from "../harness/suite.ts";
import { attentionRow } from "./attention.ts";
import { centroidRow } from "./centroid.ts";
import { layerNormRow } from "./layer-norm.ts";

/** Formulas that were written after the compiler was tuned, and left as they were: what a user's own can expect. */
export const suite: Suite = { rows: [layerNormRow, attentionRow, centroidRow] };
