import { isSoftware } from "../description.ts";
import { MEMORY_USAGE } from "../flags.ts";
import { BufferPool } from "../memory/buffer-pool.ts";
import type { Range } from "../memory/range.ts";
import { LAUNCH_WORDS, tilingOf, writeLaunch, type Xyz } from "../shader/geometry.ts";
import { createPipeline, type Pipeline, type Shader } from "../shader/pipeline.ts";
import { BindGroups, type Binding } from "./bind-groups.ts";
import type { Commands } from "./commands.ts";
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

const DO_NOTHING = "@compute @workgroup_size(1) fn halyard_timestamp() {}";

/** An open compute pass, and what is set in it. */
interface Pass {
  readonly native: GPUComputePassEncoder;
  pipeline?: Pipeline;
  variables?: GPUBindGroup;
  args?: GPUBindGroup;
}

/** Turns commands into WebGPU calls. It is used only inside the queue's error scopes. */
export class Encoder implements Commands {
  readonly device: GPUDevice;
  readonly bindingAlignment: number;
  readonly bindGroups: BindGroups;
  /** Counts the resets. */
  generation = 0;
  readonly #minGroups: number;
  readonly #maxGroups: number;
  readonly #scratch: BufferPool;
  readonly #uploads: UploadBuffer;
  #onDemand = new WeakMap<Shader, Pipeline>();
  #commands: GPUCommandEncoder | undefined;
  #pass: Pass | undefined;
  #span: GPUComputePassTimestampWrites | undefined;
  #idlePipeline: GPUComputePipeline | undefined;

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
    if (this.#span?.beginningOfPassWriteIndex !== undefined) this.stamp(this.#takeSpanWrites());
    return this.#outsidePass();
  }

  pipelineOf(shader: Shader): Pipeline {
    const pipeline = this.#onDemand.get(shader) ?? createPipeline(this.device, shader);
    this.#onDemand.set(shader, pipeline);
    return pipeline;
  }

  dispatch(
    pipeline: Pipeline,
    grid: readonly number[],
    bindings: readonly Binding[],
    members: ArrayLike<number>,
  ): void {
    const variables = this.bindGroups.get(pipeline.layout, bindings);
    this.forEachDispatch(pipeline, grid, members, (groups) => {
      if (!this.#uploads.fits(pipeline.args.byteLength)) this.submit();
      this.dispatchWith(pipeline, variables, this.#uploads.addArguments(pipeline.args), groups);
    });
  }

  /** Visits each dispatch that `grid` takes, with its count of workgroups, and with `pipeline.args` set for it. */
  forEachDispatch(
    pipeline: Pipeline,
    grid: readonly number[],
    members: ArrayLike<number>,
    visit: (groups: Xyz) => void,
  ): void {
    const tiling = tilingOf(
      grid,
      pipeline.workgroupSize,
      pipeline.shortRunning ? this.#minGroups : Number.POSITIVE_INFINITY,
    );
    const [groupsX, groupsY, groupsZ] = tiling.groups;
    const most = this.#maxGroups;
    pipeline.args.set(members, LAUNCH_WORDS);
    for (let z = 0; z < groupsZ; z += most) {
      for (let y = 0; y < groupsY; y += most) {
        for (let x = 0; x < groupsX; x += most) {
          writeLaunch(pipeline.args, [x, y, z], tiling);
          visit([Math.min(groupsX - x, most), Math.min(groupsY - y, most), Math.min(groupsZ - z, most)]);
        }
      }
    }
  }

  /** One dispatch. Only what has changed is set. */
  dispatchWith(pipeline: Pipeline, variables: GPUBindGroup, args: GPUBindGroup, groups: Xyz): void {
    const pass: Pass = this.#pass ?? { native: this.#beginPass(this.#takeSpanWrites()) };
    if (pass.pipeline !== pipeline) pass.native.setPipeline(pipeline.native);
    if (pass.variables !== variables) pass.native.setBindGroup(0, variables);
    if (pass.args !== args) pass.native.setBindGroup(1, args);
    pass.pipeline = pipeline;
    pass.variables = variables;
    pass.args = args;
    this.#pass = pass;
    pass.native.dispatchWorkgroups(groups[0], groups[1], groups[2]);
  }

  copyWords(source: Range, { buffer, byteOffset, byteLength }: Range): void {
    this.commands.copyBufferToBuffer(source.buffer, source.byteOffset, buffer, byteOffset, byteLength);
  }

  clearWords({ buffer, byteOffset, byteLength }: Range): void {
    this.commands.clearBuffer(buffer, byteOffset, byteLength);
  }

  /** A pass that is there for its timestamps. Metal skips one with no work in it, and they are then zero. */
  stamp(writes: GPUComputePassTimestampWrites | undefined): void {
    const { device } = this;
    this.#idlePipeline ??= device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code: DO_NOTHING }) },
    });
    const pass = this.#beginPass(writes);
    pass.setPipeline(this.#idlePipeline);
    pass.dispatchWorkgroups(1);
    pass.end();
  }

  /** Has the times before and after what is encoded until `endSpan` go to this query and the next. */
  startSpan(querySet: GPUQuerySet, query: number): void {
    this.#endPass();
    this.#span = { querySet, beginningOfPassWriteIndex: query, endOfPassWriteIndex: query + 1 };
  }

  endSpan(): void {
    if (this.#pass === undefined) this.stamp(this.#takeSpanWrites());
    this.#endPass();
    this.#span = undefined;
  }

  /** Puts a few kilobytes on the device for one copy, starting `shift` bytes into a word. */
  stage(data: Uint8Array, shift: number): Range {
    if (!this.#uploads.fits(data.length + STAGING_MARGIN_BYTES)) this.submit();
    return this.#uploads.addBytes(data, shift);
  }

  takeScratch(byteLength: number): Range {
    return { buffer: this.#scratch.take(byteLength), byteOffset: 0, byteLength };
  }

  giveScratch({ buffer }: Range): void {
    this.#scratch.give(buffer);
  }

  /** Hands all that has been encoded to the GPUQueue. */
  submit(): void {
    if (this.#commands === undefined) return;
    const commandBuffer = this.#outsidePass().finish();
    this.#commands = undefined;
    this.#uploads.send();
    this.device.queue.submit([commandBuffer]);
    this.#scratch.trim();
  }

  /** Drops all that is cached: at the end, and after a failure, when any of it may be invalid. */
  reset(): void {
    this.generation++;
    this.#span = undefined;
    this.bindGroups.clear();
    this.#onDemand = new WeakMap();
    this.#scratch.trim(0);
    this.#uploads.release();
  }

  /** What the next pass must write. The first of a span has its start, and each has its end. */
  #takeSpanWrites(): GPUComputePassTimestampWrites | undefined {
    const span = this.#span;
    if (span !== undefined) this.#span = { querySet: span.querySet, endOfPassWriteIndex: span.endOfPassWriteIndex };
    return span;
  }

  #beginPass(timestampWrites: GPUComputePassTimestampWrites | undefined): GPUComputePassEncoder {
    return this.#outsidePass().beginComputePass(timestampWrites ? { timestampWrites } : {});
  }

  #endPass(): void {
    this.#pass?.native.end();
    this.#pass = undefined;
  }

  #outsidePass(): GPUCommandEncoder {
    this.#endPass();
    this.#commands ??= this.device.createCommandEncoder();
    return this.#commands;
  }
}
