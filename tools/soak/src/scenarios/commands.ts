import { type Device, openDevice } from "@halyard/core";
import { check, equal, Random, RandomProgram, sleep } from "../kit.ts";
import { megabytes, type Scenario, type Trial } from "../scenario.ts";

const MIN_STEPS = 20;
/** Each step reports its progress, and a software adapter must get through one before it counts as hung. */
const MAX_COMMANDS_PER_STEP = 50_000;
/** Caches fill and code is compiled in the first steps. */
const WARM_STEPS = 5;
/** In bytes. A leak of 20 for each of a million commands is past `heapUsed`; `rss` allows for the system's allocator. */
const ALLOWED_GROWTH = { heapUsed: 8e6, rss: 64e6, reservedBytes: 4e6 };

async function settledMemory(devices: readonly Device[]): Promise<typeof ALLOWED_GROWTH> {
  // Finalizers run between the two collections, and what they let go is freed by the second.
  for (let round = 0; round < 2; round++) {
    gc?.();
    await sleep(10);
  }
  const reservedBytes = devices.reduce((sum, device) => sum + device.memoryStats().reservedBytes, 0);
  return { ...process.memoryUsage(), reservedBytes };
}

async function followModel(trial: Trial, devices: Device[], commands: number, failures: boolean): Promise<string> {
  const steps = Math.max(MIN_STEPS, Math.ceil((commands * trial.scale) / MAX_COMMANDS_PER_STEP));
  const perStep = Math.ceil((commands * trial.scale) / steps);
  using program = new RandomProgram({ devices, streams: 8, random: new Random(trial.seed), failures });
  let warm = await settledMemory(devices);
  for (let step = 1; step <= steps; step++) {
    await program.run(perStep);
    if (step === WARM_STEPS) warm = await settledMemory(devices);
    trial.progress(`${step * perStep} commands`);
  }
  const last = await settledMemory(devices);
  const growths = (["heapUsed", "rss", "reservedBytes"] as const).map((measure) => {
    const text = `${measure} ${megabytes(warm[measure])} to ${megabytes(last[measure])}`;
    check(last[measure] - warm[measure] <= ALLOWED_GROWTH[measure], `memory stays flat, but it went from ${text}`);
    return text;
  });
  program[Symbol.dispose]();
  for (const device of devices) {
    await device.synchronize();
    device.trim();
    equal(device.memoryStats().reservedBytes, 0, "reservedBytes at the end");
  }
  return `${steps * perStep} commands; ${growths.join(", ")}`;
}

/** A million mixed commands over 8 streams follow the sequential model, in flat memory. */
export const commands: Scenario = async (trial) => {
  await using device = await openDevice(trial.device);
  return await followModel(trial, [device], 1_000_000, false);
};

/** The same between this device and a cpu, with commands that fail in the background. */
export const failures: Scenario = async (trial) => {
  await using device = await openDevice(trial.device);
  await using cpu = await openDevice("cpu");
  return await followModel(trial, [device, cpu], 100_000, true);
};
