// What the conformance kit leaves to a backend's own tests.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, nativeKernel, output, when } from "@halyard/core/kernel";
import { lowerLaunch, printKernel } from "@halyard/core/plugin";
import { expect, onTestFinished, test } from "vitest";
import { OPENCL_C } from "../src/dialect.ts";
import { describeOn, run } from "./support.ts";

const PARAMETERS = { a: "float32", x: input("float32"), y: output("float32") };

async function open() {
  const device = await openDevice("opencl");
  onTestFinished(() => device.close());
  return device;
}

function runScript(script, env = {}) {
  const imports = `import { listDevices, openDevice, Tensor } from "@halyard/core"; import "./dist/index.js";`;
  return run(process.execPath, ["--input-type=module", "-e", imports + script], env);
}

test("a kernel prints as OpenCL C", async () => {
  const saxpy = kernel(PARAMETERS, ({ a, x, y }, [i]) => y.set(i, a.mul(x.at(i)).add(y.at(i))), { name: "saxpy" });
  const { program } = lowerLaunch(saxpy, [3], { a: 2, x: new Float32Array(3), y: new Float32Array(3) });
  await expect(printKernel(program, OPENCL_C).source).toMatchFileSnapshot("snapshots/saxpy.cl");
});

test("with no driver, the platform is listed with the remedy", async () => {
  const noVendors = await mkdtemp(join(tmpdir(), "halyard-opencl-"));
  onTestFinished(() => rm(noVendors, { recursive: true }));
  const script = `console.log((await listDevices()).unavailable[0].reason);`;
  expect((await runScript(script, { OCL_ICD_VENDORS: noVendors })).output).toMatch(/install an OpenCL driver/);
}, 60_000);

await describeOn(["opencl"], "opencl", () => {
  test("a hand-written kernel gets its parameters in order", async () => {
    const opencl = `kernel void run(float a, global const float *x, ulong xOffset,
                                    global float *y, ulong yOffset, uint4 grid) {
      size_t i = get_global_id(0);
      if (i < grid.w) y[yOffset + i] += a * x[xOffset + i];
    }`;
    const device = await open();
    const x = Tensor.from([1, 2, 3, 4], { device });
    const y = Tensor.from([10, 20, 30, 40], { device });
    device.stream.launch(nativeKernel(PARAMETERS, { opencl }), [2], { a: 2, x: x.slice(0, 2), y: y.slice(0, 1) });
    expect(await y.toArray()).toEqual([10, 26, 38, 40]);
  });

  test.each([
    ["kernel void run() { misspelt; }", /undeclared identifier 'misspelt'/],
    ["kernel void other() {}", /no kernel called run/],
    [42, /must be a string/],
  ])("the source %s is COMPILE_FAILED, with the reason", async (opencl, reason) => {
    const failure = (await open()).prepare(nativeKernel(PARAMETERS, { opencl }));
    await expect(failure).rejects.toMatchObject({ code: "COMPILE_FAILED", message: expect.stringMatching(reason) });
  });

  test("the compiler has stack enough for the deepest kernel", async () => {
    const deep = kernel({ y: output("int32") }, ({ y }, [i]) => {
      const nest = (depth) => (depth === 0 ? y.set(i, 7) : when(y.at(depth).eq(0), () => nest(depth - 1)));
      nest(32);
    });
    const device = await open();
    const y = Tensor.zeros([1], { device, dtype: "int32" });
    device.stream.launch(deep, [1], { y });
    expect(await y.toArray()).toEqual([7]);
  });

  test("a thousand events are awaited at once", async () => {
    const device = await open();
    const buffer = device.allocate(4);
    const events = Array.from({ length: 1000 }, (_, index) => {
      device.stream.fill(buffer, Uint32Array.of(index));
      return device.stream.record();
    });
    await Promise.all(events.map((event) => event.synchronize()));
    expect(await device.stream.read(buffer)).toEqual(new Uint8Array(Uint32Array.of(999).buffer));
  });

  test("a handle of another context, kind or size is refused", async () => {
    const [device, other] = [await open(), await open()];
    const { handle } = device.allocate(16).native;
    const image = device.createImage({ width: 2, height: 2, format: "r32float" });
    const refusal = (reason) =>
      expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringMatching(reason) });
    expect(() => other.wrapBuffer(handle)).toThrow(refusal(/device\.native\.context/));
    expect(() => other.wrapStream(device.stream.native)).toThrow(refusal(/device\.native\.context/));
    expect(() => device.wrapImage(handle)).toThrow(refusal(/image2d/));
    expect(() => device.wrapBuffer(image.native)).toThrow(refusal(/a buffer/));
    expect(() => device.wrapBuffer(handle, { byteLength: 2 ** 20 })).toThrow(refusal(/1048576/));
  });

  test("a process with queued work and an open device ends by itself", async () => {
    const script = `const device = await openDevice("opencl");
      const x = Tensor.from([1.5, 2.5], { device });
      console.log(String(await x.astype("int32").read()));
      Tensor.zeros([1 << 22], { device }).astype("int32");`;
    expect(await runScript(script)).toEqual({ exit: 0, output: "1,2" });
  });

  test("devices open in several worker threads at once, after the driver has started", async () => {
    const work = `import("@halyard/core").then(async ({ openDevice, Tensor }) => {
      await import("./dist/index.js");
      console.log(String(await Tensor.from([1, 2], { device: await openDevice("opencl") }).read()));
    });`;
    const script = `import { Worker } from "node:worker_threads";
      await listDevices();
      for (let count = 0; count < 3; count++) new Worker(${JSON.stringify(work)}, { eval: true, execArgv: [] });`;
    expect(await runScript(script)).toEqual({ exit: 0, output: "1,2\n1,2\n1,2" });
  });
});
