import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildDouble, doubleEnvironment, KERNELS, PACKAGE, TOOLKIT } from "../double/build.ts";
import { runNode } from "../support/child.ts";

const timeout = 600_000;

test("the kit passes under AddressSanitizer, with two devices on one GPU", { timeout }, async () => {
  await buildDouble("sanitized");
  const command = ["node_modules/@halyard/conformance/bin/halyard-conformance.js", "@halyard/cuda-native", "--json"];
  const { exit, output, errors } = await runNode(command, doubleEnvironment("sanitized"), timeout - 60_000);
  expect(exit, errors.slice(-6000)).toBe(0);
  expect(JSON.parse(output).passed).toBeGreaterThan(100);
});

// The test above has left the kit's kernels with the NVRTC double.
test("the real NVRTC compiles every kernel of the kit to a cubin for sm_90", { timeout }, async () => {
  const addon = createRequire(import.meta.url)(join(PACKAGE, `prebuilds/linux-${process.arch}/halyard-cuda.node`));
  const nvrtc = await addon
    .loadCompiler(`${TOOLKIT}/lib/libnvrtc.so.13`)
    .catch(() => addon.loadCompiler(`${TOOLKIT}/lib64/libnvrtc.so.13`));
  const names = readdirSync(KERNELS).filter((name) => name.endsWith(".cu"));
  const sources = names.map((name) => readFileSync(join(KERNELS, name), "utf8"));
  expect(sources.length).toBeGreaterThan(100);
  for (const source of sources) {
    const cubin = await addon.compile(nvrtc.id, source, "kernel.cu", "--gpu-architecture=sm_90");
    expect(cubin.toString("latin1", 1, 4), source).toBe("ELF");
  }
});
