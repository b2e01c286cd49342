import { isSoftware } from "../description.ts";
import { BufferUsage, MEMORY_USAGE } from "../flags.ts";
import { BufferPool } from "../memory/buffer-pool.ts";
import { type Range, roundUp } from "../memory/range.ts";
import { LAUNCH_WORDS, tilingOf, writeLaunch } from "../shader/geometry.ts";
import { createPipeline, type Pipeline, type Shader } from "../shader/pipeline.ts";
import { BindGroups, type Binding } from "./bind-groups.ts";

/** Uniforms and small writes gather in a parcel, which goes to the device in one `writeBuffer` for each submission. */
const PARCEL_BYTES = 1 << 18;
/** Room for the uniforms of the dispatches that move staged bytes on, which must share their submission. */
const STAGING_MARGIN_BYTES = 1 << 10;
/** Several times what the largest GPU runs at once. A software adapter has few threads, and pays for each group. */
const GROUPS_TO_FILL_A_GPU = 1 << 14;

/** Turns commands into WebGPU calls. It is used only inside the queue's error scopes. */
export class Encoder {
  readonly device: GPUDevice;
  /** Where a storage binding may start. */
  readonly bindingAlignment: number;
  readonly bindGroups: BindGroups;
  readonly #uniformAlignment: number;
  readonly #minGroups: number;
  readonly #maxGroups: number;
  readonly #scratch: BufferPool;
  #onDemand = new WeakMap<Shader, Pipeline>();
  readonly #parcelWords = new Uint32Array(PARCEL_BYTES / 4);
  #parcelBytes = 0;
  #parcelBuffer: GPUBuffer | undefined;
  #commands: GPUCommandEncoder | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #passPipeline: Pipeline | undefined;

  constructor(device: GPUDevice) {
    const { limits } = device;
    this.device = device;
    this.bindingAlignment = limits.minStorageBufferOffsetAlignment;
    this.bindGroups = new BindGroups(device);
    this.#uniformAlignment = limits.minUniformBufferOffsetAlignment;
    this.#minGroups = isSoftware(device.adapterInfo) ? 1 : GROUPS_TO_FILL_A_GPU;
    this.#maxGroups = limits.maxComputeWorkgroupsPerDimension;
    this.#scratch = new BufferPool(device, "halyard scratch", MEMORY_USAGE);
  }

  /** The open command encoder, outside any pass. */
  get commands(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = this.#passPipeline = undefined;
    this.#commands ??= this.device.createCommandEncoder();
    return this.#commands;
  }

  /** The pipeline of a shader that few programs need, compiled at its first use. */
  pipelineOf(shader: Shader): Pipeline {
    const pipeline = this.#onDemand.get(shader) ?? createPipeline(this.device, shader);
    this.#onDemand.set(shader, pipeline);
    return pipeline;
  }

  /** Runs a shader over `grid`, in as many dispatches as that takes. `words` are its `args`. */
  dispatch(pipeline: Pipeline, grid: readonly number[], bindings: readonly Binding[], words: ArrayLike<number>): void {
    const tiling = tilingOf(grid, pipeline.workgroupSize, pipeline.brief ? this.#minGroups : Number.POSITIVE_INFINITY);
    const [groupsX, groupsY, groupsZ] = tiling.groups;
    const bindGroup = this.bindGroups.get(pipeline, this.#parcel, bindings);
    const most = this.#maxGroups;
    for (let z = 0; z < groupsZ; z += most) {
      for (let y = 0; y < groupsY; y += most) {
        for (let x = 0; x < groupsX; x += most) {
          const byteOffset = this.#claim(pipeline.uniformBytes, 0);
          writeLaunch(this.#parcelWords, byteOffset / 4, [x, y, z], tiling);
          this.#parcelWords.set(words, byteOffset / 4 + LAUNCH_WORDS);
          const pass = this.#passFor(pipeline);
          pass.setBindGroup(0, bindGroup, [byteOffset]);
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
    const byteOffset = this.#claim(shift + data.length, STAGING_MARGIN_BYTES) + shift;
    new Uint8Array(this.#parcelWords.buffer).set(data, byteOffset);
    return { buffer: this.#parcel, byteOffset, byteLength: data.length };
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
    const { queue } = this.device;
    const commandBuffer = this.commands.finish();
    if (this.#parcelBytes > 0) queue.writeBuffer(this.#parcel, 0, this.#parcelWords.buffer, 0, this.#parcelBytes);
    this.#commands = undefined;
    this.#parcelBytes = 0;
    queue.submit([commandBuffer]);
    this.#scratch.trim();
  }

  /** Drops all that is cached: at the end, and after a failure, when any of it may be invalid. */
  reset(): void {
    this.bindGroups.clear();
    this.#onDemand = new WeakMap();
    this.#scratch.trim(0);
    this.#parcelBuffer?.destroy();
    this.#parcelBuffer = undefined;
  }

  get #parcel(): GPUBuffer {
    const usage = MEMORY_USAGE | BufferUsage.UNIFORM;
    this.#parcelBuffer ??= this.device.createBuffer({ label: "halyard uniforms", size: PARCEL_BYTES, usage });
    return this.#parcelBuffer;
  }

  #claim(byteLength: number, marginBytes: number): number {
    if (this.#parcelBytes + byteLength + marginBytes > PARCEL_BYTES) this.submit();
    const byteOffset = this.#parcelBytes;
    this.#parcelBytes += roundUp(byteLength, this.#uniformAlignment);
    return byteOffset;
  }

  #passFor(pipeline: Pipeline): GPUComputePassEncoder {
    this.#pass ??= this.commands.beginComputePass();
    if (this.#passPipeline !== pipeline) this.#pass.setPipeline(pipeline.native);
    this.#passPipeline = pipeline;
    return this.#pass;
  }
}
