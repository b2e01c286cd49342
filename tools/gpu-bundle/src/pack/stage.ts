// Lays the bundle out as a folder that needs nothing outside itself.

import { cpSync, existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

/** Dawn for other systems, and sharp for other systems and C libraries. */
const FOR_OTHER_SYSTEMS = /\/(darwin|win32|linux-arm64)[^/]*$|@img\/[^/]*(musl|wasm)/;
/** Dawn needs the Vulkan loader, and NVIDIA's driver needs glvnd's EGL. Hosts with no display often lack them. */
const GRAPHICS_LIBRARIES = ["libvulkan.so.1", "libEGL.so.1", "libGLdispatch.so.0"];
const LIBRARY_FOLDERS = ["/usr/lib/x86_64-linux-gnu", "/usr/lib64"];

interface Manifest {
  readonly name: string;
  readonly version?: string;
  readonly files?: readonly string[];
  readonly dependencies?: Record<string, string>;
  readonly optionalDependencies?: Record<string, string>;
}

const manifestOf = (folder: string): Manifest => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

/** The folder of each package that the one in `folder` needs at run time, itself included. */
function collect(folder: string, found = new Map<string, string>()): Map<string, string> {
  const { name, version, dependencies = {}, optionalDependencies = {} } = manifestOf(folder);
  const known = found.get(name);
  if (known !== undefined && manifestOf(known).version !== version) {
    throw new Error(`the bundle holds one version of each package, but needs ${known} and ${folder}`);
  }
  if (known !== undefined) return found;
  found.set(name, folder);
  const roots = createRequire(join(folder, "package.json")).resolve.paths("any") ?? [];
  for (const dependency of Object.keys({ ...dependencies, ...optionalDependencies })) {
    if (FOR_OTHER_SYSTEMS.test(dependency)) continue;
    const path = roots.map((root) => join(root, dependency)).find(existsSync);
    if (path !== undefined) collect(realpathSync(path), found);
    else if (!(dependency in optionalDependencies)) throw new Error(`${name} needs ${dependency}: run pnpm install`);
  }
  return found;
}

/** Fills `destination` with Node, run.sh, and the package in `root` with all that it needs. */
export function stage(root: string, destination: string): void {
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new Error("the bundle takes this machine's Node and addon, so it must be made on x86-64 Linux");
  }
  const packages = collect(root);
  if (!existsSync(`${packages.get("@halyard/cuda-native")}/prebuilds/linux-x64/halyard-cuda.node`)) {
    throw new Error(
      "the CUDA addon is not built: install a C++ compiler, and run node packages/cuda-native/native/build.js",
    );
  }
  const copy = (from: string, to: string) =>
    cpSync(from, join(destination, to), {
      recursive: true,
      dereference: true,
      filter: (path) => !FOR_OTHER_SYSTEMS.test(path) && path !== join(from, "node_modules"),
    });
  for (const [name, folder] of packages) {
    const isInstalled = folder.includes("/node_modules/");
    const parts = isInstalled ? [""] : ["package.json", ...(manifestOf(folder).files ?? ["dist"])];
    for (const part of parts) copy(join(folder, part), join("node_modules", name, part));
  }
  copy(process.execPath, "bin/node");
  copy(join(root, "host/run.sh"), "run.sh");
  copy(join(root, "README.md"), "README.md");
  for (const name of GRAPHICS_LIBRARIES) {
    const library = LIBRARY_FOLDERS.map((folder) => join(folder, name)).find(existsSync);
    if (library !== undefined) copy(library, join("lib", name, name));
    else console.warn(`This machine has no ${name}, so webgpu will run only on a host that has its own.`);
  }
}
