import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { onTestFinished } from "vitest";

export const PATIENCE = { timeout: 30_000 };

export async function open(options) {
  const device = await openDevice("cpu", options);
  onTestFinished(() => device.close());
  return device;
}

/** The workers that start from now on. */
export function watchWorkers() {
  const workers = [];
  const add = (worker) => workers.push(worker);
  process.on("worker", add);
  onTestFinished(() => void process.off("worker", add));
  return workers;
}

export const zeros = (device, size, stream) => Tensor.zeros([size], { device, dtype: "int32", stream });
export const distinct = async (tensor, stream) => [...new Set(await tensor.read({ stream }))];
