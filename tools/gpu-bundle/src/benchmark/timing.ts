// The device and the plan that the command line names, and the figures so far.

import { deepStrictEqual } from "node:assert";
import { openDevice, type Tensor } from "@halyard/core";
import "@halyard/cuda-native";
import "@halyard/webgpu";
import type { Plan, Row, Seconds } from "./plan.ts";

export const device = await openDevice(process.argv[2]);
export const plan: Plan = JSON.parse(process.argv[3] as string);
export const { stream } = device;
export const seconds: Seconds = {};

/** Times a row on the host's clock, and says how often it ran. A promise that `operation` gives is awaited. */
export async function measure(row: Row, operation: () => unknown): Promise<number> {
  const repeats = plan.repeats[row];
  const rounds: number[] = [];
  for (let round = 0; round <= plan.rounds; round++) {
    await stream.synchronize();
    const start = performance.now();
    for (let repeat = 0; repeat < repeats; repeat++) {
      const result = operation();
      if (result instanceof Promise) await result;
    }
    await stream.synchronize();
    if (round > 0) rounds.push((performance.now() - start) / 1000 / repeats);
  }
  seconds[row] = rounds.sort((a, b) => a - b)[rounds.length >> 1];
  return repeats * (plan.rounds + 1);
}

/** The first and the last value of a flat tensor must be `expected`. */
export async function checkEnds(tensor: Tensor, expected: number): Promise<void> {
  const ends = [tensor.slice(0, 0, 1), tensor.slice(0, tensor.size - 1)].map((end) => end.toArray());
  deepStrictEqual(await Promise.all(ends), [[expected], [expected]]);
}
