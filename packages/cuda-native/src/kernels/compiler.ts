// Finds an NVRTC that suits the driver and the GPU, and compiles with it.

import { join } from "node:path";
import { HalyardError } from "@halyard/core";
import { cached } from "@halyard/host/disk-cache";
import { type Gpu, messageOf, type Nvrtc } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import { type Driver, versionText } from "../driver/driver.ts";
import { chooseTarget, majorOf } from "./target.ts";

interface Compiler {
  readonly nvrtc: Nvrtc;
  /** Such as "sm_90". */
  readonly target: string;
}

function candidateLibraries(driverVersion: number): string[] {
  const { HALYARD_CUDA_NVRTC, CUDA_HOME, CUDA_PATH, CONDA_PREFIX } = process.env;
  if (HALYARD_CUDA_NVRTC) return [HALYARD_CUDA_NVRTC];
  const windows = process.platform === "win32";
  const roots = [CUDA_HOME, CUDA_PATH, CONDA_PREFIX, windows ? undefined : "/usr/local/cuda"];
  const subfolders = windows ? ["bin", "bin/x64", "Library/bin"] : ["lib64", "lib"];
  const folders = roots.flatMap((root) => (root ? subfolders.map((subfolder) => join(root, subfolder)) : []));
  return [13, 12]
    .filter((major) => major <= majorOf(driverVersion))
    .map((major) => (windows ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`))
    .flatMap((name) => [name, ...folders.map((folder) => join(folder, name))]);
}

async function findCompiler({ addon, version }: Driver, gpu: Gpu): Promise<Compiler> {
  const libraries = candidateLibraries(version);
  const refusals: string[] = [];
  for (const library of libraries) {
    try {
      const nvrtc = await addon.loadCompiler(library);
      const target = chooseTarget(nvrtc, gpu.architecture, version);
      if (target !== undefined) return { nvrtc, target };
      addon.destroy(nvrtc.id);
      refusals.unshift(`${library} is ${versionText(nvrtc.version)}, which does not suit them`);
    } catch (error) {
      refusals.push(messageOf(error));
    }
  }
  throw new HalyardError(
    "COMPILE_FAILED",
    `kernels need NVRTC (libnvrtc), and none was found for sm_${gpu.architecture} and a CUDA ${versionText(version)} ` +
      `driver: ${refusals[0]}. Install it from the CUDA toolkit or conda-forge's cuda-nvrtc, and set CUDA_HOME to ` +
      "that installation or HALYARD_CUDA_NVRTC to the library",
  );
}

const compilers = new Map<Gpu, Promise<Compiler>>();

function compilerFor({ driver, gpu }: Context): Promise<Compiler> {
  const compiler = compilers.get(gpu) ?? findCompiler(driver, gpu);
  compilers.set(gpu, compiler);
  compiler.catch(() => compilers.delete(gpu));
  return compiler;
}

/** The image that the driver loads. Fails with COMPILE_FAILED, quoting the compiler. */
export async function compileSource(
  context: Context,
  kernel: { name: string; source: string; compilerOptions: readonly string[] },
): Promise<Uint8Array> {
  const { nvrtc, target } = await compilerFor(context);
  const options = [`--gpu-architecture=${target}`, ...kernel.compilerOptions];
  const compile = () =>
    context.addon.compile(nvrtc.id, kernel.source, "kernel.cu", ...options).catch((cause) => {
      const message = `NVRTC did not compile the kernel "${kernel.name}":\n${messageOf(cause).trim()}`;
      throw new HalyardError("COMPILE_FAILED", message, { cause });
    });
  const key = JSON.stringify([nvrtc.version, options, kernel.source]);
  // The key does not cover the headers that a source or an option includes, so such a kernel is never cached.
  return key.includes("include")
    ? compile()
    : cached({ platform: "cuda", variable: "HALYARD_CUDA_CACHE" }, key, compile);
}
