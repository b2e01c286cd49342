import { openDevice } from "@halyard/core";
import { check, expectBytes, MIB, multiplyAdd } from "../kit.ts";
import { megabytes, type Scenario } from "../scenario.ts";

const ALLOWED_BYTES = 500e6;
const BUFFER_BYTES = 4 * MIB;

/** 500 devices in a row each do real work and are closed, within 500 MB. It never asks for a collection. */
export const cycles: Scenario = async (trial) => {
  const count = Math.ceil(500 * trial.scale);
  for (let cycle = 1; cycle <= count; cycle++) {
    await using device = await openDevice(trial.device);
    const [stream, x, y] = [device.createStream(), device.allocate(BUFFER_BYTES), device.allocate(BUFFER_BYTES)];
    device.stream.fill(x, 1);
    device.stream.fill(y, 2);
    stream.launch(multiplyAdd, [BUFFER_BYTES / 4], { a: 3, x, y });
    await expectBytes(y.subBuffer(BUFFER_BYTES - 8), 7);
    if (cycle % 10 === 0) trial.progress(`${cycle} cycles, ${megabytes(process.memoryUsage.rss())}`);
  }
  const peak = process.resourceUsage().maxRSS * 1024;
  check(peak <= ALLOWED_BYTES, `the process stays within ${megabytes(ALLOWED_BYTES)}, not ${megabytes(peak)}`);
  return `${count} cycles; at most ${megabytes(peak)} resident`;
};
