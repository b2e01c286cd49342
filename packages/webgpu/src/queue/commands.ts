import type { Range } from "../memory/range.ts";
import type { Pipeline, Shader } from "../shader/pipeline.ts";
import type { Binding } from "./bind-groups.ts";

/** What launches, copies and fills are made of. An `Encoder` does it now, and a graph's recorder keeps it. */
export interface Commands {
  /** Where a storage binding may start. */
  readonly bindingAlignment: number;
  /** The pipeline of a shader that few programs need, compiled at its first use. */
  pipelineOf(shader: Shader): Pipeline;
  /** Runs a shader over `grid`, in as many dispatches as that takes. `members` are the words of its own `args`. */
  dispatch(pipeline: Pipeline, grid: readonly number[], bindings: readonly Binding[], members: ArrayLike<number>): void;
  /** Between whole words of two GPUBuffers. */
  copyWords(source: Range, destination: Range): void;
  clearWords(destination: Range): void;
  /** Device memory for one command. The queue runs in order, so the next command may have it as soon as it is back. */
  takeScratch(byteLength: number): Range;
  giveScratch(scratch: Range): void;
}
