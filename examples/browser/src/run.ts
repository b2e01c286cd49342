import { type Device, Tensor } from "@halyard/core";
import { type Frame, preprocess } from "preprocess";

/** The side of the model's square input. */
export const SIZE = 640;
const TIMED_RUNS = 5;

/** Runs the job on any device. The first run, which compiles the kernel, is not timed. */
export async function run(device: Device, frame: Frame): Promise<{ planes: Float32Array; medianMs: number }> {
  using planes = Tensor.empty([3, SIZE, SIZE], { device });
  const into = new Float32Array(planes.size);
  const timesMs: number[] = [];
  while (timesMs.length <= TIMED_RUNS) {
    const start = performance.now();
    preprocess(frame, planes);
    await planes.read({ into });
    timesMs.push(performance.now() - start);
  }
  const sorted = timesMs.slice(1).sort((a, b) => a - b);
  return { planes: into, medianMs: sorted[TIMED_RUNS >> 1] as number };
}
