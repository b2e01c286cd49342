import { expect, test } from "vitest";
import { createProject, PRELUDE } from "./project.ts";

function runProgram(body, flags = []) {
  const project = createProject();
  return project.node([...flags, project.write("main.mjs", PRELUDE + body)]);
}

test.each([
  ["awaits a result and never closes", "console.log(await run(await openDevice()));", "3"],
  ["only chains a promise", "openDevice().then(run).then(console.log);", "3"],
  ["leaves work queued", "start(await openDevice());", ""],
  ["closes with work queued", "const device = await openDevice(); start(device); await device.close();", ""],
  ["is collected with work queued", "start(await openDevice()); gc(); setTimeout(gc, 20);", ""],
  ["calls exit while workers run", "const d = await openDevice(); await run(d); start(d); process.exit();", ""],
  [
    "waits again after the workers have slept",
    "const d = await openDevice(); await run(d); setTimeout(() => run(d).then(console.log), 50);",
    "3",
  ],
])("a process that %s ends by itself", async (_, body, output) => {
  expect(await runProgram(body, ["--expose-gc"])).toBe(output);
});

test("workers ignore the parent's flags and NODE_OPTIONS", async () => {
  const project = createProject();
  const program = `${PRELUDE} console.log(await run(await openDevice()));`;
  const preload = project.write("preload.cjs", `if (!require("node:worker_threads").isMainThread) throw "preloaded";`);
  expect(await project.node(["--input-type=module", "-r", preload, "-e", program])).toBe("3");
  expect(await project.node(["-e", program], { NODE_OPTIONS: `--input-type=module -r "${preload}"` })).toBe("3");
});

test("an idle device uses no CPU", async () => {
  const body = `
    import { setTimeout as sleep } from "node:timers/promises";
    await run(await openDevice());
    let least = Infinity;
    for (let tries = 0; tries < 20 && least > 10_000; tries++) {
      const before = process.cpuUsage();
      await sleep(250);
      const { user, system } = process.cpuUsage(before);
      least = Math.min(least, user + system);
    }
    console.log(least);`;
  expect(Number(await runProgram(body))).toBeLessThanOrEqual(10_000);
});

test("devices work in several worker threads at once, and one may be terminated mid-flight", async () => {
  const body = `
    import { once } from "node:events";
    import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
    const device = await openDevice();
    if (isMainThread) {
      const workers = [false, false, true].map((endless) => new Worker(new URL(import.meta.url), { workerData: endless }));
      const results = await Promise.all([run(device), ...workers.map((worker) => once(worker, "message"))]);
      await workers[2].terminate();
      console.log(results.join());
    } else {
      parentPort.postMessage(await run(device));
      while (workerData) await run(device);
    }`;
  expect(await runProgram(body)).toBe("3,3,3,3");
});

test("where workers are not allowed, a result is rejected with the reason", async () => {
  const permission = process.allowedNodeEnvironmentFlags.has("--permission")
    ? "--permission"
    : "--experimental-permission";
  const body = "await run(await openDevice()).catch((error) => console.log(error.code, error.message));";
  expect(await runProgram(body, [permission, "--allow-fs-read=*", "--no-warnings"])).toMatch(
    /^DEVICE_LOST .*could not start: Access to this API has been restricted/,
  );
});

test("the backend works through a second copy of core, and may itself be installed twice", async () => {
  const project = createProject();
  project.install("core", "node_modules/@halyard/cpu");
  project.install("core", "library");
  project.install("cpu", "library");
  project.write("library/index.mjs", `${PRELUDE} export const result = () => openDevice("cpu").then(run);`);
  const body = `
    import { HalyardError } from "@halyard/core";
    import { result } from "./library/index.mjs";
    const refused = await openDevice("cpu", { threads: 0 }).catch((error) => error instanceof HalyardError);
    console.log(await run(await openDevice("cpu")), await result(), refused);`;
  expect(await project.node([project.write("main.mjs", PRELUDE + body)])).toBe("3 3 true");
});

test("the workers of a device that was dropped end once it is collected", async () => {
  const body = `
    import { setTimeout as sleep } from "node:timers/promises";
    let [started, ended] = [0, 0];
    process.on("worker", (worker) => worker.on("exit", () => ended++) && started++);
    await openDevice().then(run);
    for (let tries = 0; tries < 200 && ended < started; tries++) await sleep(20).then(() => gc());
    console.log(started > 0, started - ended);`;
  expect(await runProgram(body, ["--expose-gc"])).toBe("true 0");
});

test("closed devices give their memory back", async () => {
  const body = `
    for (let cycle = 0; cycle < 40; cycle++) {
      const device = await openDevice("cpu", { threads: 1 });
      device.stream.fill(device.allocate(2 ** 25), 1);
      await device.close();
    }
    console.log(process.resourceUsage().maxRSS / 1024);`;
  expect(Number(await runProgram(body))).toBeLessThan(500);
});

test("a closed device's memory is collected while the device, a tensor and an event are still referenced", async () => {
  const body = `
    import { setTimeout as sleep } from "node:timers/promises";
    const device = await openDevice();
    const [memory, tensor, event] = [new WeakRef(device.native), start(device), device.stream.record()];
    tensor.buffer.native;
    (await tensor.map("read")).unmap();
    const buffer = new WeakRef(memory.deref().buffer);
    tensor.dispose();
    event.dispose();
    await device.close();
    for (let tries = 0; tries < 5; tries++) await sleep(10).then(() => gc());
    console.log(memory.deref() === undefined, buffer.deref() === undefined, [device, tensor, event].length);`;
  expect(await runProgram(body, ["--expose-gc"])).toBe("true true 3");
});

test("where the host refuses a large shared memory, the device opens with what it can get", async () => {
  const body = `
    WebAssembly.Memory = class RefusingDouble extends WebAssembly.Memory {
      constructor(limits) {
        if (limits.maximum > 2 ** 12) throw new RangeError("Out of memory");
        super(limits);
      }
    };
    const device = await openDevice();
    const { maxBufferBytes } = device.info.limits;
    device.allocate(maxBufferBytes).dispose();
    console.log(maxBufferBytes / 2 ** 20, await run(device));`;
  expect(await runProgram(body)).toBe("252 3");
});

test.each([
  ["3,000 loads", "float32", "for (let k = 0; k < 3000; k++) value.set(value.get().add(x.at(i.mul(3).add(k))));"],
  ["5,000 branches", "float32", "const v = x.at(i); for (let k = 0; k < 5000; k++) when(v.gt(k), () => value.set(v));"],
  [
    "49,000 remainders",
    "int64",
    "let v = x.at(i); const d = v.add(1); for (let k = 0; k < 49000; k++) v = v.rem(d); value.set(v);",
  ],
])("a kernel of %s compiles between turns of the event loop, in under 500 MB", async (_, dtype, statements) => {
  const body = `
    import { input, variable, when } from "@halyard/core/kernel";
    const long = kernel({ x: input("${dtype}"), y: output("${dtype}") }, ({ x, y }, [i]) => {
      const value = variable("${dtype}", 0);
      ${statements}
      y.set(i, value.get());
    });
    const device = await openDevice();
    const [x, y] = [Tensor.from([3], { device, dtype: "${dtype}" }), Tensor.zeros([1], { device, dtype: "${dtype}" })];
    let turns = 0;
    const count = () => ++turns && setImmediate(count).unref();
    count();
    device.stream.launch(long, [1], { x, y });
    console.log(Number((await y.read())[0]), turns > 15, process.resourceUsage().maxRSS < 500 * 1024);
    await device.close();`;
  expect(await runProgram(body)).toBe("3 true true");
});
