// What the real NVRTC makes of the schedules for sm_90. It shows the instructions, and nothing of their speed.

import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inputImage, kernel, outputImage } from "@halyard/core/kernel";
import { lowerLaunch } from "@halyard/core/plugin";
import { describe, expect, onTestFinished, test } from "vitest";
import { GPU_LAUNCHES, largeProduct } from "../../../conformance/test/kernels/schedules.ts";
import { kernelFeaturesOf } from "../../src/kernels/dialect.ts";
import { printCuda } from "../../src/kernels/print.ts";
import { PACKAGE, run, TOOLKIT } from "../double/build.ts";

const DISASSEMBLER = ["bin", "../../bin"].map((folder) => join(TOOLKIT, folder, "nvdisasm")).find(existsSync);
const missing = DISASSEMBLER === undefined && !process.env.CI;
if (missing) console.warn("SKIPPED the checks of sm_90 code: nvdisasm was not found; see .ci/setup/cuda.sh");

async function machineCode({ kernel: traced, grid, args }) {
  const addon = createRequire(import.meta.url)(join(PACKAGE, `prebuilds/linux-${process.arch}/halyard-cuda.node`));
  const library = ["lib", "lib64"].map((folder) => join(TOOLKIT, folder, "libnvrtc.so.13")).find(existsSync);
  const { source } = printCuda(lowerLaunch(traced, grid, args, kernelFeaturesOf(90)).program);
  const folder = mkdtempSync(join(tmpdir(), "halyard-sass-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { id } = await addon.loadCompiler(library);
  writeFileSync(join(folder, "kernel.cubin"), await addon.compile(id, source, "kernel.cu", "--gpu-architecture=sm_90"));
  return (await run(DISASSEMBLER, ["--print-code", join(folder, "kernel.cubin")], { maxBuffer: 2 ** 24 })).stdout;
}

const WIDE = [/LDG\.E\.128/, /STG\.E\.128/];
const INSTRUCTIONS = {
  saxpy: WIDE,
  cast_float16: [...WIDE, /F2FP?\.F16/],
  cast_uint8: WIDE,
  transpose: [/STS/, /LDS/, /BAR\.SYNC/],
  softmax: [/SHFL/],
  prefixes: [/SHFL/],
  dots: [/IDP\.4A/],
  product: [/FFMA/],
  large_product: [/LDG\.E\.128/, /LDS\.128/, /FFMA/],
};

describe.skipIf(missing)("on sm_90", () => {
  test.each([...GPU_LAUNCHES, largeProduct()])("$name has its instructions, and spills no register", async (launch) => {
    const code = await machineCode(launch);
    expect(INSTRUCTIONS[launch.name].filter((pattern) => !pattern.test(code))).toEqual([]);
    expect(code.match(/\b(STL|LDL)\b/g)).toBeNull();
  });

  test("a channel swap of rgba8unorm has no division", async () => {
    const swap = kernel({ from: inputImage("rgba8unorm"), to: outputImage("rgba8unorm") }, ({ from, to }, [y, x]) =>
      to.set([y, x], from.at(y, x).toReversed()),
    );
    const image = () => ({ data: new Uint8Array(4 * 64), width: 64, height: 1 });
    const code = await machineCode({ kernel: swap, grid: [1, 64], args: { from: image(), to: image() } });
    expect(code.match(/FCHK|CALL/g)).toBeNull();
  });
});
