/** What the benchmarks share. */
export { Decoder } from "./decoder.ts";
export { type Config, llama } from "./llama.ts";
export { loadModel } from "./load.ts";
