import { dtypeInfo } from "@halyard/core";
import {
  type Block,
  type KernelImpl,
  type Launch,
  type NativeProgram,
  type PrintedKernel,
  type ValueType,
  writeScalar,
} from "@halyard/core/plugin";
import { attempt, CL, call, callOffLoop, create, type Handle, numberInfo, textInfo } from "./library.ts";
import type { Memory } from "./memory.ts";
import type { OpenClTypes } from "./stream.ts";

/** One size for every launch, since PoCL compiles a kernel again for each size that it meets. */
const WORK_GROUP_SIZE = 64;

type Slots = NativeProgram["parameters"];

function scalarBytes(type: ValueType, value: number | bigint): ArrayBufferView {
  const view = new DataView(new ArrayBuffer(Math.max(dtypeInfo(type).bytes, 4)));
  writeScalar(view, 0, type, value);
  return new Uint8Array(view.buffer);
}

export class Kernel implements KernelImpl {
  readonly native: Handle;
  readonly source: string;
  readonly workGroupSize: number;
  /** How many points one work-group runs. */
  readonly groupPoints: number;
  readonly #parameters: Slots;

  /** With `pointSize`, each point is a work-group of that size. */
  constructor(native: Handle, device: Handle, source: string, parameters: Slots, pointSize?: number) {
    const largest = numberInfo("clGetKernelWorkGroupInfo", native, device, CL.KERNEL_WORK_GROUP_SIZE);
    this.native = native;
    this.source = source;
    this.workGroupSize = pointSize ?? Math.min(WORK_GROUP_SIZE, Number(largest));
    this.groupPoints = pointSize ? 1 : this.workGroupSize;
    this.#parameters = parameters;
  }

  /** Sets the arguments of the next enqueue, which takes its own copy of them. */
  bind({ grid, arrays, images, scalars }: Launch<OpenClTypes>, points: number): void {
    const values = this.#parameters.flatMap((slot): ArrayBufferView[] => {
      if (slot.kind === "scalar") return [scalarBytes(slot.type, scalars[slot.index] as number | bigint)];
      if (slot.kind === "image") return [BigUint64Array.of((images[slot.index] as Memory).native)];
      // A sub-buffer would need a far coarser alignment than an element's, so the kernel adds the offset.
      const { handle, byteOffset } = arrays[slot.index] as Block<Memory>;
      return [BigUint64Array.of(handle.native), BigUint64Array.of(BigInt(byteOffset / dtypeInfo(slot.dtype).bytes))];
    });
    values.push(Uint32Array.of(grid[0] ?? 1, grid[1] ?? 1, grid[2] ?? 1, points));
    for (const [index, value] of values.entries()) call("clSetKernelArg", this.native, index, value.byteLength, value);
  }

  dispose(): void {
    attempt("clReleaseKernel", this.native);
  }
}

/** Builds take turns. A driver's compiler has a lock, and a queue for it would hold every thread that libuv has. */
let lastBuild = Promise.resolve();

export async function buildKernel(
  { context, device }: { context: Handle; device: Handle },
  { source, entryPoint }: PrintedKernel,
  parameters: Slots,
  pointSize?: number,
): Promise<Kernel> {
  const program = create("clCreateProgramWithSource", context, 1, [source], null);
  try {
    const build = () => callOffLoop("clBuildProgram", program, 0, null, "-w", null, null);
    lastBuild = lastBuild.then(build, build);
    await lastBuild.catch((cause) => {
      throw new Error(textInfo("clGetProgramBuildInfo", program, device, CL.PROGRAM_BUILD_LOG), { cause });
    });
    return new Kernel(create("clCreateKernel", program, entryPoint), device, source, parameters, pointSize);
  } finally {
    attempt("clReleaseProgram", program);
  }
}
