// Builds the test doubles into build/, and gives the environment under which the backend uses them.

import { execFile, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const run = promisify(execFile);
export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const CXX = process.env.CXX || "c++";
const DOUBLE = join(PACKAGE, "test/double");

/** A folder with include/cuda.h, include/nvrtc.h and NVRTC, of CUDA 13. */
export const TOOLKIT = [
  process.env.HALYARD_TEST_CUDA_TOOLKIT,
  join(homedir(), ".cache/halyard-ci/cuda/targets/x86_64-linux"),
  "/usr/local/cuda",
].find((root) => root !== undefined && ["cuda.h", "nvrtc.h"].every((name) => existsSync(join(root, "include", name))));

function findMissing() {
  if (process.platform !== "linux") return "the driver double is written for Linux";
  if (spawnSync(CXX, ["--version"]).status !== 0) return `there is no C++ compiler (${CXX})`;
  if (TOOLKIT === undefined) return "cuda.h and nvrtc.h were not found: see .ci/setup/cuda.sh";
  const version = /#define CUDA_VERSION (\d+)/.exec(readFileSync(join(TOOLKIT, "include/cuda.h"), "utf8"))?.[1];
  return Number(version) < 13000 ? `${TOOLKIT} is older than CUDA 13: see .ci/setup/cuda.sh` : undefined;
}

/** Why the doubles cannot be built here, if they cannot. */
export const MISSING = findMissing();

/** "sanitized" has AddressSanitizer in the addon and the driver double. */
export type Flavour = "plain" | "sanitized";

const SANITIZE = ["-fsanitize=address", "-O0", "-g1"];
// Kernels trap on undefined behaviour, and fuse multiply-adds as NVRTC does by default.
const KERNEL_FLAGS = [
  "-std=c++17 -O1 -march=native -ffp-contract=fast -fexpensive-optimizations -nostdinc -nostdlib -shared -fPIC -pipe",
  "-fno-stack-clash-protection -fcf-protection=none -fno-exceptions -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error -Wl,--no-as-needed -lm -lc -lgcc",
];

const folderOf = (flavour: Flavour) => join(PACKAGE, "build", flavour);

/** Where the NVRTC double keeps every kernel that it has compiled. */
export const KERNELS = join(folderOf("plain"), "kernels");

export function doubleEnvironment(flavour: Flavour = "plain"): Record<string, string> {
  const folder = folderOf(flavour);
  const common = {
    HALYARD_CUDA_DRIVER: join(folder, "libcuda.so.1"),
    HALYARD_CUDA_NVRTC: join(folderOf("plain"), "libnvrtc.so.13"),
    HALYARD_CUDA_CACHE: "off",
    DOUBLE_KERNELS: KERNELS,
    DOUBLE_COMPILE: `env -u LD_PRELOAD ${CXX} ${KERNEL_FLAGS.join(" ")} -include '${DOUBLE}/device.h'`,
  };
  if (flavour === "plain") return common;
  const library = (name: string) => spawnSync(CXX, [`-print-file-name=${name}`], { encoding: "utf8" }).stdout.trim();
  return {
    ...common,
    HALYARD_CUDA_ADDON: join(folder, "halyard-cuda.node"),
    LD_PRELOAD: `${library("libasan.so")} ${library("libstdc++.so")}`,
    // Node itself leaks at exit. The double counts the driver's objects instead.
    ASAN_OPTIONS: "detect_leaks=0",
  };
}

function hashSources(...folders: string[]) {
  const hash = createHash("sha256").update(`${CXX} ${TOOLKIT} ${SANITIZE} ${KERNEL_FLAGS}`);
  for (const folder of folders) {
    const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.(cc|h)$/.test(name));
    for (const name of names.sort()) hash.update(readFileSync(join(folder, name)));
  }
  return hash.digest("hex");
}

/** Does nothing if the sources are as they were at the last build. */
export async function buildDouble(flavour: Flavour = "plain"): Promise<void> {
  const folder = folderOf(flavour);
  const stamp = join(folder, "sources.sha256");
  const hash = flavour === "plain" ? hashSources(DOUBLE) : hashSources(DOUBLE, join(PACKAGE, "native"));
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === hash) return;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(flavour === "plain" ? KERNELS : folder, { recursive: true });

  const environment = doubleEnvironment(flavour);
  const flags = ["-std=c++17", "-Wall", "-Werror", "-shared", "-fPIC", "-pthread", "-isystem", `${TOOLKIT}/include`];
  const compile = (source: string, out: string, more: string[]) =>
    run(CXX, [...flags, ...more, join(DOUBLE, source), "-o", out]);
  await Promise.all([
    compile("driver.cc", environment.HALYARD_CUDA_DRIVER, flavour === "plain" ? ["-O1"] : SANITIZE),
    flavour === "plain"
      ? compile("nvrtc.cc", environment.HALYARD_CUDA_NVRTC, [])
      : run(process.execPath, [
          join(PACKAGE, "native/build.js"),
          "--out",
          environment.HALYARD_CUDA_ADDON,
          "--",
          ...SANITIZE,
        ]),
  ]);
  writeFileSync(stamp, hash);
}
