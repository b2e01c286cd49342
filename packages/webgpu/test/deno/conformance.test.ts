// Deno's WebGPU is wgpu, whose compiler is Naga, as in Firefox.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { COMPONENTS } from "../support/components.ts";

async function inDeno(script) {
  const imports = `import { openDevice, Tensor } from "@halyard/core"; import "@halyard/webgpu";`;
  const options = {
    cwd: new URL("../..", import.meta.url),
    env: { ...process.env, NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1" },
  };
  const flags = ["eval", "--no-lock", "--no-config", "--node-modules-dir=manual"];
  return JSON.parse((await promisify(execFile)(COMPONENTS.deno.path, [...flags, imports + script], options)).stdout);
}

/** In Deno, both of WebGPU's ways to wait, `onSubmittedWorkDone` and `mapAsync`, block the thread. */
const CANNOT_PASS = "a 10 ms timer keeps firing while a 300 ms kernel is awaited";

test("the kit passes, except that waits hold up the event loop", { timeout: 600_000 }, async () => {
  const { results, passed, skipped } = await inDeno(`
    import { runConformance } from "@halyard/conformance";
    import "@halyard/cpu";
    console.log(JSON.stringify(await runConformance({ device: "webgpu", secondDevice: "cpu" })));`);
  expect(results.filter(({ status, name }) => status === "failed" && name !== CANNOT_PASS)).toEqual([]);
  expect(passed).toBeGreaterThan(5 * skipped);
});

test("Deno's buffers can be wrapped, its invalid WGSL is refused, and its limit of arrays is a usable one", async () => {
  const outcome = await inDeno(`
    import { nativeKernel, output } from "@halyard/core/kernel";
    const device = await openDevice("webgpu");
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = device.wrapBuffer(device.native.createBuffer({ size: 4, usage }));
    device.stream.fill(buffer, 7);
    const wrong = nativeKernel({ y: output("int32") }, { webgpu: "fn main() { mistake }" });
    console.log(JSON.stringify([
      [...(await device.stream.read(buffer))],
      await device.prepare(wrong).catch((error) => error.code),
      device.info.limits.maxKernelArrays <= device.native.limits.maxBindingsPerBindGroup,
    ]));`);
  expect(outcome).toEqual([[7, 7, 7, 7], "COMPILE_FAILED", true]);
});

test("writeExternalImage names the way out, as Deno cannot copy external images", async () => {
  const outcome = await inDeno(`
    import { writeExternalImage } from "@halyard/webgpu";
    const image = (await openDevice("webgpu")).createImage({ width: 1, height: 1, format: "rgba8unorm" });
    try {
      writeExternalImage(image, new ImageData(Uint8ClampedArray.of(1, 2, 3, 255), 1));
      console.log(JSON.stringify([...(await image.read())]));
    } catch ({ code, message }) {
      console.log(JSON.stringify(code + ": " + message));
    }`);
  expect(outcome).toMatch(/^UNSUPPORTED: .*image.write/);
});
