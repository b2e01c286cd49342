import { roundUp } from "@halyard/bytes";
import { BufferUsage, MEMORY_USAGE } from "../flags.ts";
import { BufferPool } from "../memory/buffer-pool.ts";
import type { Range } from "../memory/range.ts";
import type { Binding } from "../queue/bind-groups.ts";
import type { Commands } from "../queue/commands.ts";
import type { Encoder } from "../queue/encoder.ts";
import { SLOT_BYTES } from "../queue/upload-buffer.ts";
import { createArgumentsLayout, type Pipeline, type Shader } from "../shader/pipeline.ts";

/** Commands as WebGPU calls, with every bind group, uniform and scratch buffer made beforehand. */
export class Recording implements Commands {
  readonly bindingAlignment: number;
  readonly #encoder: Encoder;
  readonly #scratch: BufferPool;
  readonly #calls: (() => void)[] = [];
  /** The `args` of each dispatch, and the groups that bind them. */
  readonly #args: Uint32Array[] = [];
  readonly #argsGroups: GPUBindGroup[] = [];
  readonly #uniforms: GPUBuffer;

  constructor(encoder: Encoder, record: (commands: Commands) => void) {
    this.bindingAlignment = encoder.bindingAlignment;
    this.#encoder = encoder;
    this.#scratch = new BufferPool(encoder.device, "halyard graph scratch", MEMORY_USAGE);
    record(this);
    this.#uniforms = this.#uploadArguments();
  }

  play(): void {
    for (const call of this.#calls) call();
  }

  /** All that `play` encoded must have been submitted. */
  destroy(): void {
    this.#uniforms.destroy();
    this.#scratch.trim(0);
  }

  pipelineOf(shader: Shader): Pipeline {
    return this.#encoder.pipelineOf(shader);
  }

  dispatch(
    pipeline: Pipeline,
    grid: readonly number[],
    bindings: readonly Binding[],
    members: ArrayLike<number>,
  ): void {
    const encoder = this.#encoder;
    const variables = encoder.bindGroups.get(pipeline.layout, bindings);
    encoder.forEachDispatch(pipeline, grid, members, (groups) => {
      const position = this.#args.push(pipeline.args.slice()) - 1;
      this.#calls.push(() =>
        encoder.dispatchWith(pipeline, variables, this.#argsGroups[position] as GPUBindGroup, groups),
      );
    });
  }

  copyWords(source: Range, destination: Range): void {
    this.#calls.push(() => this.#encoder.copyWords(source, destination));
  }

  clearWords(destination: Range): void {
    this.#calls.push(() => this.#encoder.clearWords(destination));
  }

  takeScratch(byteLength: number): Range {
    return { buffer: this.#scratch.take(byteLength), byteOffset: 0, byteLength };
  }

  giveScratch({ buffer }: Range): void {
    this.#scratch.give(buffer);
  }

  /** Equal `args` share a group, so that a run of them binds it once. */
  #uploadArguments(): GPUBuffer {
    const { device } = this.#encoder;
    const distinct = new Map(this.#args.map((words) => [words.join(), words]));
    const sizeOf = (words: Uint32Array) => roundUp(words.byteLength, SLOT_BYTES);
    const all = new Uint32Array([...distinct.values()].reduce((total, words) => total + sizeOf(words) / 4, 0));
    const usage = BufferUsage.UNIFORM | BufferUsage.COPY_DST;
    const buffer = device.createBuffer({ label: "halyard graph arguments", size: all.byteLength, usage });
    const layout = createArgumentsLayout(device);
    const groups = new Map<string, GPUBindGroup>();
    let offset = 0;
    for (const [key, words] of distinct) {
      const resource = { buffer, offset, size: sizeOf(words) };
      groups.set(key, device.createBindGroup({ layout, entries: [{ binding: 0, resource }] }));
      all.set(words, offset / 4);
      offset += resource.size;
    }
    // Deno aborts on an empty array, which a graph of copies alone gives.
    if (all.length > 0) device.queue.writeBuffer(buffer, 0, all);
    for (const words of this.#args.splice(0)) this.#argsGroups.push(groups.get(words.join()) as GPUBindGroup);
    return buffer;
  }
}
