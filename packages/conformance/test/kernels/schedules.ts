import { Tensor } from "@halyard/core";
import { traceKernel } from "../../src/cases/kernels/random/oracle.ts";
import { randomRangeKernel } from "../../src/cases/kernels/random/ranges.ts";

/** For each of the phrases, how many of the first random kernels with ranges have it in their schedule on a device. */
export async function countSchedules(device, phrases, kernels = 20) {
  const schedules = [];
  for (let seed = 0; seed < kernels; seed++) {
    const random = randomRangeKernel(seed);
    const args = Object.entries(random.arrays).map(([name, { dtype, data, shape, strides }]) => [
      name,
      Tensor.fromBuffer(device.allocate(data.byteLength), { dtype, shape, strides }),
    ]);
    schedules.push((await device.explain(traceKernel(random), random.grid, Object.fromEntries(args))).schedule);
  }
  return phrases.map((phrase) => schedules.filter((schedule) => schedule.includes(phrase)).length);
}
