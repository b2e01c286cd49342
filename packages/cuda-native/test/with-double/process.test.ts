import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { TOOLKIT } from "../double/build.ts";
import { cleanExit, PRELUDE, runScript } from "../support/child.ts";

const WORK = `
  const device = await openDevice("cuda");
  const double = kernel({ x: output("float32") }, ({ x }, [i]) => x.set(i, x.at(i).mul(2)));
  const x = Tensor.from([1, 2, 3], { device });
  const mapping = await device.allocate(64, { memory: "pinned" }).map("write");
  device.stream.launch(double, [3], { x });`;
const PRINT = "console.log(await x.read().then(String, (error) => error.code + ' ' + error.message));";
const DOUBLE = `const double_ = (await import("koffi")).default.load(process.env.HALYARD_CUDA_DRIVER);`;

test.each([
  [{ HALYARD_CUDA_DRIVER: "/nonexistent/libcuda.so.1" }, /libcuda.*did not load.*Install the driver/],
  [{ HALYARD_CUDA_DRIVER: "libm.so.6" }, /has no cuInit/],
  [{ DOUBLE_INIT_STATUS: "100" }, /CUDA_ERROR_NO_DEVICE.*CUDA_VISIBLE_DEVICES/],
  [{ DOUBLE_INIT_STATUS: "34" }, /CUDA_ERROR_STUB_LIBRARY.*stubs/],
  [{ DOUBLE_VERSION: "11080" }, /11\.8.*525/],
])("with %j, listDevices gives the reason and the remedy", async (env, reason) => {
  const script = `console.log(await codeOf(openDevice("cuda")), (await listDevices()).unavailable[0].reason);`;
  const result = await runScript(script, env);
  expect(result).toEqual(cleanExit(expect.stringMatching(reason)));
  expect(result.output).toMatch(/^UNAVAILABLE/);
});

test("importing loads neither the addon nor the driver", async () => {
  const script =
    "console.log(process.report.getReport().sharedObjects.some((path) => /cuda/.test(path.split('/').at(-1))));";
  expect(await runScript(script)).toEqual(cleanExit("false"));
});

test("without NVRTC, memory and copies work and a launch names the library", async () => {
  const script = `
    ${WORK} ${PRINT}
    const y = Tensor.from([4, 5], { device }).clone();
    console.log(String(await y.read()), String(await Tensor.zeros([2], { device }).fill(3).read()));`;
  expect(await runScript(script, { HALYARD_CUDA_NVRTC: "/nonexistent/libnvrtc.so.13" })).toEqual(
    cleanExit(expect.stringMatching(/^COMPILE_FAILED .*libnvrtc.*Install.*\n4,5 3,3$/)),
  );
});

test.each([
  ["a later GPU of a known generation gets a cubin", { DOUBLE_ARCHITECTURE: "88" }, /^2,4,6$/],
  ["a newer generation gets PTX", { DOUBLE_ARCHITECTURE: "120" }, /^2,4,6$/],
  ["a GPU that NVRTC has dropped is named", { DOUBLE_ARCHITECTURE: "70" }, /^COMPILE_FAILED .*sm_70/],
  ["an NVRTC newer than the driver is named", { DOUBLE_VERSION: "12040" }, /^COMPILE_FAILED .*12\.4 driver.*is 13\.0/],
])("%s", async (_, env, output) => {
  expect(await runScript(WORK + PRINT, env)).toEqual(cleanExit(expect.stringMatching(output)));
});

test("the real NVRTC is found under CUDA_HOME, and its errors name the line", async () => {
  const script = `
    const device = await openDevice("cuda");
    const broken = nativeKernel({ x: output("int32") }, { cuda: { source: "\\n__device__ int x = mistake;", entryPoint: "none" } });
    await device.prepare(broken).catch((error) => console.log(error.code, error.message));`;
  expect(await runScript(script, { HALYARD_CUDA_NVRTC: "", CUDA_HOME: TOOLKIT })).toEqual(
    cleanExit(expect.stringMatching(/^COMPILE_FAILED .*\nkernel\.cu\(2\): error: identifier "mistake" is undefined/)),
  );
});

test("a second process takes its cubin from the cache", async () => {
  const folder = mkdtempSync(join(tmpdir(), "halyard-cubins-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  expect(await runScript(WORK + PRINT, { HALYARD_CUDA_CACHE: folder })).toEqual(cleanExit("2,4,6"));
  const withoutCompiler = { HALYARD_CUDA_CACHE: folder, DOUBLE_KERNELS: folder, DOUBLE_COMPILE: "false" };
  expect(await runScript(WORK + PRINT, withoutCompiler)).toEqual(cleanExit("2,4,6"));
});

test.each([
  ["without close()", ""],
  ["with close()", "await device.close();"],
  ["after a collection", "for (let i = 0; i < 9; i++) Tensor.zeros([99], { device }); gc(); await x.read(); gc();"],
  ["through process.exit()", "x.read(); process.exit();"],
])("a process with live buffers and queued work exits with code 0, %s", async (_, ending) => {
  expect(await runScript(WORK + ending)).toEqual(cleanExit(""));
});

test("workers run side by side, and give everything back however they end", async () => {
  const endless = "parentPort.postMessage(0); for (;;) { device.stream.launch(double, [3], { x }); await x.read(); }";
  const endings = ["await device.close();", "", endless, endless];
  const body = `${PRELUDE} import { parentPort } from "node:worker_threads"; ${WORK} parentPort.postMessage(String(await x.read()));`;
  const script = `
    import { Worker } from "node:worker_threads";
    import { once } from "node:events";
    const results = ${JSON.stringify(endings)}.map(async (ending) => {
      const worker = new Worker(${JSON.stringify(body)} + ending, { eval: true });
      worker.on("message", (message) => message === 0 && setTimeout(() => worker.terminate(), 30));
      const [[result]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
      return result;
    });
    console.log(...(await Promise.all(results)));
    ${DOUBLE}
    const live = double_.func("int doubleLiveObjects()");
    while (live() > 0) await new Promise((resolve) => setTimeout(resolve, 10));`;
  expect(await runScript(script)).toEqual(cleanExit("2,4,6 2,4,6 2,4,6 2,4,6"));
});

test("a sticky error settles every promise of every device on that GPU, and spares the other GPU", async () => {
  const script = `
    const [device, sibling, other] = await Promise.all(["cuda:0", "cuda:0", "cuda:1"].map((name) => openDevice(name)));
    const source = 'extern "C" __global__ void fault(int* x) { __nanosleep(100000000); __trap(); }';
    const fault = nativeKernel({ x: output("int32") }, { cuda: { source, entryPoint: "fault", blockSize: 1 } });
    await device.prepare(fault);
    const x = Tensor.zeros([2 ** 24], { device, dtype: "int32" });
    const stream = device.createStream();
    device.stream.launch(fault, [1], { x });
    const pending = [x.read(), x.read({ stream }), x.to(other).read(), device.stream.record().synchronize()];
    for (let turn = 0; turn < 2000; turn++) x.slice(0, 0, 1).fill(turn);
    pending.push(device.synchronize(), stream.synchronize());
    const codes = await Promise.all(pending.map(codeOf));
    const losses = await Promise.all([device.lost, sibling.lost]);
    console.log(...new Set([...codes, ...losses.map(({ code }) => code)]), /LAUNCH_FAILED.*restarted/.test(losses[0].message));
    await codeOf(other.synchronize());
    console.log(String(await Tensor.from([7], { device: other }).read()), await codeOf(openDevice("cuda:0")));
    await Promise.all([device, sibling, other].map((open) => open.close()));`;
  expect(await runScript(script)).toEqual(cleanExit("DEVICE_LOST true\n7 DEVICE_LOST"));
});

test.each([
  "cuMemAlloc_v2",
  "cuMemsetD8Async",
  "cuEventRecord",
  "cuEventQuery",
  "cuMemHostAlloc",
  "cuMemcpyAsync",
  "cuModuleLoadData",
  "cuLaunchKernel",
])("a sticky error that %s reports loses the device", async (symbol) => {
  const script = `
      ${DOUBLE}
      const device = await openDevice("cuda");
      double_.func("void doubleFailNext(const char*, int)")("${symbol}", 700);
      const work = async () => Tensor.zeros([3], { device }).astype("int32").read();
      console.log(await codeOf(work()), (await device.lost).code);
      await device.close();`;
  expect(await runScript(script)).toEqual(cleanExit("DEVICE_LOST DEVICE_LOST"));
});
