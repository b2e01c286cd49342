import { dtypeInfo, HalyardError } from "@halyard/core";
import { type Block, type KernelImpl, type KernelSignature, type Launch, writeScalar } from "@halyard/core/plugin";
import { rangeOf, type WebGpuBuffer } from "../memory/buffer.ts";
import type { WebGpuImage } from "../memory/image.ts";
import { overlap, partOf, type Range, widen } from "../memory/range.ts";
import type { Resource } from "../memory/resource.ts";
import type { Binding } from "../queue/bind-groups.ts";
import type { Commands } from "../queue/commands.ts";
import { moduleText, type Pipeline, type Shader } from "../shader/pipeline.ts";
import { copyBytes } from "../transfer/bytes.ts";

interface Arguments extends Pick<Launch, "grid" | "scalars"> {
  readonly arrays: readonly Block<WebGpuBuffer>[];
  readonly images: readonly WebGpuImage[];
}

/**
 * A compiled kernel, which binds any arrays that core may give it. WebGPU wants bindings that start on its alignment,
 * no GPUBuffer bound both to read and to write, and no overlap between bindings that can write. An array that cannot
 * be bound where it lies is copied to scratch memory, and back if it is an output.
 */
export class WebGpuKernel implements KernelImpl {
  readonly native: { readonly pipeline: GPUComputePipeline; readonly source: string };
  readonly source: string;
  readonly #signature: KernelSignature;
  readonly #pipeline: Pipeline;
  /** A traced kernel is told where each array starts in its binding. A native one is told how long it is. */
  readonly #traced: boolean;
  /** The same code with every array declared writable, which lets inputs and outputs be parts of one GPUBuffer. */
  readonly #allWritable: Shader;
  readonly #writable: readonly boolean[];
  readonly #elementBytes: readonly number[];
  /** Outputs have the first claim to their place, since moving one takes two copies. */
  readonly #outputsFirst: readonly number[];
  /** The `args` of the launch being encoded: a word for each array, then one for each scalar. */
  readonly #words: Uint32Array;
  readonly #wordsView: DataView;

  constructor(signature: KernelSignature, shader: Shader, pipeline: Pipeline, kind: "traced" | "native") {
    const { arrays } = signature;
    this.source = moduleText(shader);
    this.native = { pipeline: pipeline.native, source: this.source };
    this.#signature = signature;
    this.#pipeline = pipeline;
    this.#traced = kind === "traced";
    const variables = shader.variables.map((variable) =>
      "element" in variable ? { ...variable, writable: true } : variable,
    );
    this.#allWritable = { ...shader, variables };
    this.#writable = arrays.map(({ writable }) => writable);
    this.#elementBytes = arrays.map(({ dtype }) => dtypeInfo(dtype).bytes);
    this.#outputsFirst = arrays.toSorted((a, b) => Number(b.writable) - Number(a.writable)).map(({ index }) => index);
    this.#words = new Uint32Array(shader.members.length);
    this.#wordsView = new DataView(this.#words.buffer);
  }

  /** What a launch uses. Throws where it cannot run, so that it fails alone. */
  resourcesOf({ arrays, images }: Arguments): Resource[] {
    if (!this.#traced) this.#refuseAliasedOutputs(arrays.map(rangeOf));
    const resources: Resource[] = arrays.map(({ handle }) => handle.resource);
    for (const { index, writable } of this.#signature.images) {
      resources.push((images[index] as WebGpuImage).resourceFor(writable ? "STORAGE_BINDING" : "TEXTURE_BINDING"));
    }
    return resources;
  }

  encode(encoder: Commands, { grid, arrays, images, scalars }: Arguments): void {
    const ranges = arrays.map(rangeOf);
    const allWritable = this.#traced && this.#readsAndWritesOneBuffer(ranges);
    const bound: Range[] = [];
    const words = this.#words;
    const moved: { index: number; copy: Range }[] = [];
    for (const index of this.#outputsFirst) {
      let range = ranges[index] as Range;
      if (!this.#bindsInPlace(index, range, bound, allWritable, encoder.bindingAlignment)) {
        // WebGPU's own copy moves whole words, so it can be used only if the array keeps its place within a word.
        const shift = this.#traced ? range.byteOffset % 4 : 0;
        const copy = partOf(encoder.takeScratch(shift + range.byteLength), shift, range.byteLength);
        copyBytes(encoder, range, copy);
        moved.push({ index, copy });
        range = copy;
      }
      const binding = widen(range.byteLength > 0 ? range : partOf(range, 0, 1), encoder.bindingAlignment);
      const bytes = this.#traced ? range.byteOffset - binding.byteOffset : range.byteLength;
      bound[index] = binding;
      words[index] = bytes / (this.#elementBytes[index] as number);
    }
    for (const { index, type } of this.#signature.scalars) {
      writeScalar(this.#wordsView, (arrays.length + index) * 4, type, scalars[index] as number);
    }

    const bindings: readonly Binding[] = images.length > 0 ? [...bound, ...images.map(({ view }) => view)] : bound;
    encoder.dispatch(allWritable ? encoder.pipelineOf(this.#allWritable) : this.#pipeline, grid, bindings, words);
    for (const { index, copy } of moved) {
      if (this.#writable[index]) copyBytes(encoder, copy, ranges[index] as Range);
      encoder.giveScratch(copy);
    }
  }

  #bindsInPlace(
    index: number,
    range: Range,
    bound: readonly Range[],
    allWritable: boolean,
    alignment: number,
  ): boolean {
    const writable = this.#writable[index];
    if (range.byteLength === 0) return false;
    // Hand-written code starts at element 0, and stores whole words.
    if (!this.#traced && (range.byteOffset % alignment !== 0 || (writable && range.byteLength % 4 !== 0))) return false;
    return bound.every((binding, other) => {
      if (binding.buffer !== range.buffer) return true;
      if (allWritable || (writable && this.#writable[other])) return !overlap(binding, widen(range, alignment));
      return writable === this.#writable[other];
    });
  }

  #readsAndWritesOneBuffer(ranges: readonly Range[]): boolean {
    const writable = this.#writable;
    return ranges.some(
      (output, i) => writable[i] && ranges.some(({ buffer }, j) => !writable[j] && buffer === output.buffer),
    );
  }

  /** WGSL cannot give one array two names. Core merges such aliases in a traced kernel, but cannot rewrite this one. */
  #refuseAliasedOutputs(ranges: readonly Range[]): void {
    const outputs = ranges.filter((_, index) => this.#writable[index]);
    if (outputs.some((output, index) => outputs.slice(0, index).some((earlier) => overlap(earlier, output)))) {
      const message = `on webgpu, two outputs of the native kernel ${this.#signature.name} cannot be the same memory`;
      throw new HalyardError("UNSUPPORTED", message);
    }
  }
}
