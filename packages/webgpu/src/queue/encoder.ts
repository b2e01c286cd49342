import { isSoftware } from "../description.ts";
import { MEMORY_USAGE } from "../flags.ts";
import { BufferPool } from "../memory/buffer-pool.ts";
import type { Range } from "../memory/range.ts";
import { LAUNCH_WORDS, tilingOf, writeLaunch } from "../shader/geometry.ts";
import { createPipeline, type Pipeline, type Shader } from "../shader/pipeline.ts";
import { BindGroups, type Binding } from "./bind-groups.ts";
import { UploadBuffer } from "./upload-buffer.ts";

/**
 * Staged bytes last for one submission, and copying them to their place can take dispatches. This is room for the
 * `args` of those, so that they do not force a submission in between.
 */
const STAGING_MARGIN_BYTES = 1 << 10;

/**
 * Several times the workgroups that the largest GPU runs at once, so a dispatch with this many keeps it busy. A
 * software adapter has few threads and pays for each workgroup, so there the fewer the better.
 */
const GROUPS_TO_FILL_A_GPU = 1 << 14;

/** An open compute pass, and what is set in it. */
interface Pass {
  readonly native: GPUComputePassEncoder;
  pipeline?: Pipeline;
  variables?: GPUBindGroup;
  args?: GPUBindGroup;
}

/** Turns commands into WebGPU calls. It is used only inside the queue's error scopes. */
export class Encoder {
  readonly device: GPUDevice;
  /** Where a storage binding may start. */
  readonly bindingAlignment: number;
  readonly bindGroups: BindGroups;
  readonly #minGroups: number;
  readonly #maxGroups: number;
  readonly #scratch: BufferPool;
  readonly #uploads: UploadBuffer;
  #onDemand = new WeakMap<Shader, Pipeline>();
  #commands: GPUCommandEncoder | undefined;
  #pass: Pass | undefined;

  constructor(device: GPUDevice) {
    const { limits } = device;
    this.device = device;
    this.bindingAlignment = limits.minStorageBufferOffsetAlignment;
    this.bindGroups = new BindGroups(device);
    this.#minGroups = isSoftware(device.adapterInfo) ? 1 : GROUPS_TO_FILL_A_GPU;
    this.#maxGroups = limits.maxComputeWorkgroupsPerDimension;
    this.#scratch = new BufferPool(device, "halyard scratch", MEMORY_USAGE);
    this.#uploads = new UploadBuffer(device);
  }

  /** The open command encoder, outside any pass. */
  get commands(): GPUCommandEncoder {
    this.#pass?.native.end();
    this.#pass = undefined;
    this.#commands ??= this.device.createCommandEncoder();
    return this.#commands;
  }

  /** The pipeline of a shader that few programs need, compiled at its first use. */
  pipelineOf(shader: Shader): Pipeline {
    const pipeline = this.#onDemand.get(shader) ?? createPipeline(this.device, shader);
    this.#onDemand.set(shader, pipeline);
    return pipeline;
  }

  /** Runs a shader over `grid`, in as many dispatches as that takes. `members` are the words of its own `args`. */
  dispatch(
    pipeline: Pipeline,
    grid: readonly number[],
    bindings: readonly Binding[],
    members: ArrayLike<number>,
  ): void {
    const tiling = tilingOf(
      grid,
      pipeline.workgroupSize,
      pipeline.shortRunning ? this.#minGroups : Number.POSITIVE_INFINITY,
    );
    const [groupsX, groupsY, groupsZ] = tiling.groups;
    const variables = this.bindGroups.get(pipeline.layout, bindings);
    const most = this.#maxGroups;
    pipeline.args.set(members, LAUNCH_WORDS);
    for (let z = 0; z < groupsZ; z += most) {
      for (let y = 0; y < groupsY; y += most) {
        for (let x = 0; x < groupsX; x += most) {
          writeLaunch(pipeline.args, [x, y, z], tiling);
          const pass = this.#passFor(pipeline, variables);
          pass.dispatchWorkgroups(
            Math.min(groupsX - x, most),
            Math.min(groupsY - y, most),
            Math.min(groupsZ - z, most),
          );
        }
      }
    }
  }

  /** Puts a few kilobytes on the device for one copy, starting `shift` bytes into a word. */
  stage(data: Uint8Array, shift: number): Range {
    if (!this.#uploads.fits(data.length + STAGING_MARGIN_BYTES)) this.submit();
    return this.#uploads.addBytes(data, shift);
  }

  /** Device memory for one command. The queue runs in order, so the next command may have it as soon as it is back. */
  takeScratch(byteLength: number): Range {
    return { buffer: this.#scratch.take(byteLength), byteOffset: 0, byteLength };
  }

  giveScratch({ buffer }: Range): void {
    this.#scratch.give(buffer);
  }

  /** Hands all that has been encoded to the GPUQueue. */
  submit(): void {
    if (this.#commands === undefined) return;
    const commandBuffer = this.commands.finish();
    this.#commands = undefined;
    this.#uploads.send();
    this.device.queue.submit([commandBuffer]);
    this.#scratch.trim();
  }

  /** Drops all that is cached: at the end, and after a failure, when any of it may be invalid. */
  reset(): void {
    this.bindGroups.clear();
    this.#onDemand = new WeakMap();
    this.#scratch.trim(0);
    this.#uploads.release();
  }

  /** A pass that is ready to dispatch with the pipeline's present `args`. Only what has changed is set. */
  #passFor(pipeline: Pipeline, variables: GPUBindGroup): GPUComputePassEncoder {
    if (!this.#uploads.fits(pipeline.args.byteLength)) this.submit();
    const args = this.#uploads.addArguments(pipeline.args);
    const pass: Pass = this.#pass ?? { native: this.commands.beginComputePass() };
    if (pass.pipeline !== pipeline) pass.native.setPipeline(pipeline.native);
    if (pass.variables !== variables) pass.native.setBindGroup(0, variables);
    if (pass.args !== args) pass.native.setBindGroup(1, args);
    pass.pipeline = pipeline;
    pass.variables = variables;
    pass.args = args;
    this.#pass = pass;
    return pass.native;
  }
}
