/** The part of the job that needs no Node, which the benchmark shares. */
export { DEVIATION, type Frame, MEAN, testCard, toFrame } from "./frame.ts";
export { preprocess, resizeAndNormalise } from "./kernel.ts";
export { checkResult, plainLoop, toleranceFor } from "./plain-loop.ts";
