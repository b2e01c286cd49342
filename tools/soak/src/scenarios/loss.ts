import type { Worker } from "node:worker_threads";
import { type Device, HalyardError, openDevice } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import { check, equal, expectWorking, MIB, multiplyAdd, Random, sleep, throwsCode } from "../kit.ts";
import { type Scenario, SKIPPED } from "../scenario.ts";

const BUFFER_BYTES = 8 * MIB;

/** Workers that have started since this was last emptied. */
const workers: Worker[] = [];

/** How each platform's device is made to die. */
const SABOTAGE: Record<string, (device: Device, random: Random) => void> = {
  cpu(_, random) {
    check(workers.length > 0, "the device has started a worker");
    void random.pick(workers).terminate();
  },
  webgpu: (device) => (device.native as { destroy(): void }).destroy(),
  cuda(device) {
    const source = `extern "C" __global__ void fault(unsigned* y) { asm("trap;"); }`;
    const trap = nativeKernel({ y: output("uint32") }, { cuda: { source, entryPoint: "fault" } });
    device.stream.launch(trap, [1], { y: device.allocate(4) });
  },
};

/** Issues every kind of work that gives a promise, on several streams and towards another device. */
function workInFlight(device: Device, bystander: Device): Promise<unknown>[] {
  const far = bystander.allocate(64);
  return [device.stream, device.createStream(), device.createStream()].flatMap((stream) => {
    const [x, y] = [device.allocate(BUFFER_BYTES), device.allocate(BUFFER_BYTES)];
    const start = stream.record({ timing: true });
    for (let round = 0; round < 10; round++) stream.launch(multiplyAdd, [BUFFER_BYTES / 4], { a: 3, x, y });
    stream.enqueue(() => sleep(1));
    bystander.stream.copy(y.subBuffer(0, 64), far);
    const end = stream.record({ timing: true });
    bystander.stream.waitFor(end);
    return [
      stream.read(y),
      x.map("read-write").then((mapping) => mapping.unmap()),
      end.native,
      end.synchronize(),
      end.elapsedSince(start),
      stream.synchronize(),
      device.synchronize(),
      bystander.stream.read(far),
      bystander.synchronize(),
    ];
  });
}

function checkIsLoss(error: unknown): void {
  check(error instanceof HalyardError && error.code === "DEVICE_LOST", `${error} is a DEVICE_LOST`);
}

/** A device dies at a random moment of its work. Every promise settles, and another device is unharmed. */
export const loss: Scenario = async (trial) => {
  if (trial.device.startsWith("cpu-native")) return `${SKIPPED}its threads can die only with the process`;
  const random = new Random(trial.seed);
  // A CUDA fault is sticky: the process cannot use that GPU again.
  const rounds = trial.device.startsWith("cuda") ? 1 : Math.ceil(20 * trial.scale);
  process.on("worker", (worker) => workers.push(worker));
  await using bystander = await openDevice("cpu", { threads: 1 });
  await expectWorking(bystander);
  let [settled, rejected] = [0, 0];
  for (let round = 1; round <= rounds; round++) {
    workers.length = 0;
    await using device = await openDevice(trial.device, { threads: 2 });
    await Promise.all(workInFlight(device, bystander));
    const outcomes = Promise.allSettled(workInFlight(device, bystander));
    if (round > 1 && random.chance(0.7)) await sleep(random.integer(0, 30));
    SABOTAGE[device.info.platform]?.(device, random);

    for (const outcome of await outcomes) {
      settled++;
      if (outcome.status === "fulfilled") continue;
      rejected++;
      checkIsLoss(outcome.reason);
    }
    // A loss that comes after the last command may show only with the next one. A loss that is known refuses it.
    try {
      await Promise.allSettled(workInFlight(device, bystander));
    } catch (error) {
      checkIsLoss(error);
    }
    equal((await device.lost).code, "DEVICE_LOST", "what device.lost gives");
    throwsCode("DEVICE_LOST", () => device.allocate(4));
    await expectWorking(bystander);
    trial.progress(`${round} losses`);
  }
  check(rejected > 0, "some loss came while work was in flight");
  return `${rounds} losses; ${settled} promises settled, ${rejected} of them with DEVICE_LOST`;
};
