import { describe, expect, test } from "vitest";
import { outputOf, PRELUDE, UNAVAILABLE } from "./support/child.ts";

/** Runs until its second element is set. */
const WAITING = `
  const waiting = nativeKernel({ y: output("int32") }, { "cpu-native": \`
    void run(volatile int32_t *y, int32_t start, int32_t end, const int32_t *grid) { while (!y[1]); }\` });`;

describe.skipIf(UNAVAILABLE)("the process", () => {
  test("ends by itself with an open device, whose threads sleep meanwhile", async () => {
    const script = `
      await incremented(await openDevice("cpu-native", { threads: 4 }), 2 ** 22);
      await new Promise((resolve) => setTimeout(resolve, 200));
      const before = process.cpuUsage();
      await new Promise((resolve) => setTimeout(resolve, 500));
      const { user, system } = process.cpuUsage(before);
      console.log(user + system < 100_000);`;
    expect(await outputOf(script)).toBe("true");
  });

  test("need not return to the event loop between a stream's launches", async () => {
    const script = `${WAITING}
      const device = await openDevice("cpu-native");
      const shared = new Int32Array(new SharedArrayBuffer(12));
      const y = device.wrapBuffer(shared);
      await device.prepare(waiting);
      device.stream.launch(increment, [1], { y });
      await device.synchronize();
      device.stream.launch(waiting, [1], { y });
      for (let launch = 0; launch < 1000; launch++) device.stream.launch(increment, [1], { y });
      Atomics.store(shared, 1, 1);
      while (Atomics.load(shared, 0) < 1001);
      console.log(shared[0]);`;
    expect(await outputOf(script)).toBe("1001");
  });

  test("can exit while a kernel runs", async () => {
    const script = `${WAITING}
      const device = await openDevice("cpu-native");
      await device.prepare(waiting);
      device.stream.launch(waiting, [1], { y: device.wrapBuffer(new Int32Array(2)) });
      setTimeout(() => process.exit(console.log("left")), 20);`;
    expect(await outputOf(script)).toBe("left");
  });

  test("outlives workers that are ended in the middle of their work", async () => {
    const worker = `${PRELUDE}
      import { parentPort } from "node:worker_threads";
      const device = await openDevice("cpu-native");
      const y = device.wrapBuffer(new Int32Array(2 ** 24));
      (await device.allocate(2 ** 20).map("write")).unmap();
      for (;;) {
        for (let launch = 0; launch < 20; launch++) device.stream.launch(increment, [2 ** 24], { y });
        const first = device.stream.record();
        for (let launch = 0; launch < 20; launch++) device.stream.launch(increment, [2 ** 24], { y });
        await first.synchronize();
        parentPort.postMessage("busy");
      }`;
    const script = `
      const { Worker } = await import("node:worker_threads");
      await Promise.all([0, 3, 10].map(async (delay) => {
        const worker = new Worker(${JSON.stringify(worker)}, { eval: true });
        await new Promise((resolve, reject) => worker.once("message", resolve).once("error", reject));
        await new Promise((resolve) => setTimeout(resolve, delay));
        await worker.terminate();
      }));
      console.log(await incremented(await openDevice("cpu-native"), 2 ** 22));`;
    expect(await outputOf(script)).toBe("1");
  });
});
