import { type Device, Tensor } from "@halyard/core";
import type { Frame } from "./frame.ts";
import { preprocess } from "./kernel.ts";
import { plainLoop } from "./plain-loop.ts";

/** Times one frame from host array to host array, on the device and in the plain loop. */
export async function compareSpeeds(device: Device, frame: Frame, size: number): Promise<string> {
  using planes = Tensor.empty([3, size, size], { device });
  const into = new Float32Array(planes.size);
  const loopMs = await medianMs(() => plainLoop(frame, size, into));
  const deviceMs = await medianMs(() => {
    preprocess(frame, planes);
    return planes.read({ into });
  });
  return `Speed, ${frame.width}×${frame.height} to ${size}×${size}, with upload and download:
  ${device.name.padEnd(10)} ${deviceMs.toFixed(2)} ms a frame, ${(loopMs / deviceMs).toFixed(1)}× as fast as the plain loop
  plain loop ${loopMs.toFixed(2)} ms a frame`;
}

async function medianMs(work: () => unknown): Promise<number> {
  const times: number[] = [];
  for (const end = performance.now() + 250; times.length < 3 || performance.now() < end; ) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length >> 1] as number;
}
