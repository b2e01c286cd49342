import { dtypeInfo, Tensor } from "@halyard/core";
import { equal } from "../../../harness/assert.ts";
import { topic } from "../../../harness/case.ts";
import type { CaseContext } from "../../../harness/context.ts";
import { checkNear, owesNearestRounding } from "../accuracy.ts";
import { hostArray } from "../elements.ts";
import { sequence } from "../evaluate.ts";
import type { RandomArray } from "./arrays.ts";
import { type RandomKernel, randomKernel } from "./generate.ts";
import { comparable, interpretKernel, traceKernel } from "./oracle.ts";
import { LAUNCH_KINDS, randomRangeKernel } from "./ranges.ts";

const BATCHES = 6;
const RANGE_BATCHES = 3;
/** A software GPU is slow to compile each. */
const KERNELS_IN_BATCH = { cpu: 8, gpu: 8, "software-gpu": 3 };

/** Puts an array a few elements into a buffer, so that it is aligned for nothing wider. */
function upload(t: CaseContext, { dtype, data, shape, strides }: RandomArray) {
  const byteOffset = t.random.pick([0, 0, 1, 3]) * dtypeInfo(dtype).bytes;
  const buffer = t.buffer(byteOffset + data.byteLength).subBuffer(byteOffset);
  t.device.stream.write(buffer, data);
  return { buffer, tensor: Tensor.fromBuffer(buffer, { dtype, shape, strides }) };
}

async function checkRandomKernel(
  t: CaseContext,
  seed: number,
  random: Omit<RandomKernel, "inexactOp"> & Partial<RandomKernel>,
): Promise<void> {
  const { stream } = t.device;
  const kernel = traceKernel(random, `random_${seed}`);
  const arrays = Object.entries(random.arrays);
  const uploaded = new Map(arrays.map(([, array]) => [array, upload(t, array)]));
  const tensors = Object.fromEntries(arrays.map(([name, array]) => [name, uploaded.get(array)?.tensor]));
  stream.launch(kernel, random.grid, { ...random.scalars, ...tensors } as never);
  interpretKernel(random, kernel);

  for (const [array, { buffer }] of uploaded) {
    const [name] = arrays.find(([, other]) => other === array) ?? [];
    const what = `in the kernel with seed ${seed}, ${name}`;
    const data = hostArray(array.dtype, Array(array.data.length).fill(0));
    await stream.read(buffer, data);
    const [actual, expected] = [comparable({ ...array, data }), comparable(array)];
    if (name !== "inexact" || random.inexactOp === undefined) equal(actual, expected, what);
    else
      for (const [at, value] of expected.entries())
        checkNear(t.device, random.inexactOp, Number(actual[at]), Number(value), `${what}[${at}]`);
  }
}

async function checkBatch(t: CaseContext): Promise<void> {
  if (t.device.info.limits.maxKernelArrays < 8) t.skip("random kernels have 8 arrays, which is past maxKernelArrays");
  const cancels = await owesNearestRounding(t);
  for (let left = KERNELS_IN_BATCH[t.device.info.kind]; left > 0; left--) {
    const seed = t.random.uint32();
    await checkRandomKernel(t, seed, randomKernel(seed, t.device.info.kernelDTypes, undefined, cancels));
  }
}

/** One kernel for each kind of launch. */
async function checkRangeBatch(t: CaseContext): Promise<void> {
  const first = LAUNCH_KINDS * t.random.integer(0, 2 ** 24);
  for (let seed = first; seed < first + LAUNCH_KINDS; seed++) await checkRandomKernel(t, seed, randomRangeKernel(seed));
}

export const randomCases = topic(
  "random kernels",
  Object.fromEntries([
    ...sequence(BATCHES, (batch) => [`batch ${batch + 1} agrees with the interpreter`, checkBatch]),
    ...sequence(RANGE_BATCHES, (batch) => [
      `batch ${batch + 1} with ranges agrees with the interpreter`,
      checkRangeBatch,
    ]),
  ]),
  ["kernels"],
);
