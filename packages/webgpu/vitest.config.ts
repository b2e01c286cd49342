import { spawnSync } from "node:child_process";
import { defineConfig } from "vitest/config";
import { COMPONENTS, reportMissing } from "./test/support/components.ts";

const project = (name: string, include: string[], env = {}) => ({
  test: { name, include, env, pool: "forks", testTimeout: 120_000, hookTimeout: 120_000 },
});

/** A driver's file is not enough: Dawn also needs the Vulkan loader, and a driver that is new enough. */
function hasAdapter(env: object): boolean {
  const probe = `import { create } from "webgpu"; globalThis.gpu = create([]); process.exit(await gpu.requestAdapter() ? 0 : 1)`;
  const options = { cwd: new URL(".", import.meta.url), env: { ...process.env, ...env } };
  return spawnSync(process.execPath, ["--input-type=module", "-e", probe], options).status === 0;
}

function onDriver(name: "swiftshader" | "lavapipe") {
  const { path, remedy } = COMPONENTS[name];
  const env = { VK_ICD_FILENAMES: path };
  if (path !== undefined && hasAdapter(env)) return [project(name, ["test/dawn/*.test.ts"], env)];
  reportMissing(`@halyard/webgpu's tests on ${name}`, remedy);
  return [];
}

function inDeno() {
  const { deno, lavapipe } = COMPONENTS;
  if (deno.path && lavapipe.path)
    return [project("deno", ["test/deno/*.test.ts"], { VK_ICD_FILENAMES: lavapipe.path })];
  reportMissing("@halyard/webgpu's tests in Deno", deno.remedy);
  return [];
}

function inChromium() {
  if (COMPONENTS.chromium.path !== undefined) return [project("chromium", ["test/browser/*.test.ts"])];
  reportMissing("the conformance kit in Chromium", COMPONENTS.chromium.remedy);
  return [];
}

function inOtherBrowsers() {
  return (["firefox", "webkit"] as const).flatMap((name) => {
    if (COMPONENTS[name].path !== undefined) return [project(name, ["test/engines/*.test.ts"], { ENGINE: name })];
    reportMissing(`the conformance kit in ${name}`, COMPONENTS[name].remedy);
    return [];
  });
}

function onComponents(mode: string) {
  if (mode === "long") return [...onDriver("lavapipe"), ...inDeno(), ...inChromium(), ...inOtherBrowsers()];
  const onGpu = process.env.HALYARD_TEST_GPU ? [project("gpu", ["test/dawn/*.test.ts"])] : [];
  return [...onDriver("swiftshader"), ...onGpu];
}

// Vitest refuses an empty list of projects, so the one that needs no component is in both modes.
export default defineConfig(({ mode }) => ({
  test: { maxWorkers: 2, projects: [project("no adapter", ["test/*.test.ts"]), ...onComponents(mode)] },
}));
