import { expect, test } from "vitest";
import { runScript } from "../support/child.ts";

const BUSY = `
  let device = await openDevice("webgpu");
  let tensor = Tensor.zeros([1 << 20], { device });
  for (let i = 0; i < 20; i++) tensor.fill(i);
  tensor.read();`;

test.each([
  ["without close()", ""],
  ["with close()", "await device.close();"],
  ["after a collection", "device = tensor = undefined; gc(); await new Promise((go) => setTimeout(go, 20)); gc();"],
])("a process with live buffers and queued work ends by itself %s", async (_, ending) => {
  expect(await runScript(`${BUSY} ${ending} console.log("end")`)).toEqual({ exit: 0, output: "end" });
});

test("a process waits for a result, sets no global, and then rests", async () => {
  const { exit, output } = await runScript(`
    const globalsBefore = Object.getOwnPropertyNames(globalThis).join();
    ${BUSY}
    const [value] = await tensor.read();
    const sleep = () => new Promise((go) => setTimeout(go, 500));
    await sleep();
    const start = process.cpuUsage();
    await sleep();
    const { user, system } = process.cpuUsage(start);
    console.log(value, Object.getOwnPropertyNames(globalThis).join() === globalsBefore, user + system < 50_000);`);
  expect({ exit, output }).toEqual({ exit: 0, output: "19 true true" });
});

test("devices open in several workers at once", async () => {
  const work = `(async () => {
    const { parentPort, workerData } = await import("node:worker_threads");
    const { openDevice, Tensor } = await import("@halyard/core");
    await import("@halyard/webgpu");
    const device = await openDevice("webgpu");
    parentPort.postMessage(await Tensor.zeros([3], { device }).fill(workerData).toArray());
    if (workerData % 2) await device.close();
  })()`;
  const result = await runScript(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    const start = (workerData) => once(new Worker(${JSON.stringify(work)}, { eval: true, workerData }), "message");
    console.log((await Promise.all([1, 2, 3, 4].map(start))).join(" "));`);
  expect(result).toEqual({ exit: 0, output: "1,1,1 2,2,2 3,3,3 4,4,4" });
});
