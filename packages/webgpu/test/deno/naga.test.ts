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

test("Naga takes the WGSL of every schedule, and the results are right", async () => {
  const { results, passed } = await inDeno(`
    import { runConformance } from "@halyard/conformance";
    const filter = /^(ranges|products|kernel accesses|kernel functions):|batch 1 with/;
    console.log(JSON.stringify(await runConformance({ device: "webgpu", filter })));`);
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(passed).toBeGreaterThan(20);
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
