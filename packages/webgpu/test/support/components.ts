// The system components that the tests run on, and what happens where one is missing.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const { env } = process;
const firstExisting = (paths: (string | undefined)[]) => paths.find((path) => path !== undefined && existsSync(path));
const onPath = (name: string) => (env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));

/** Where each component is, and how to get it. */
export const COMPONENTS = {
  swiftshader: {
    path: firstExisting([env.HALYARD_SWIFTSHADER_ICD ?? "/usr/lib/chromium/vk_swiftshader_icd.json"]),
    remedy: "install Debian's chromium and libvulkan1, or set HALYARD_SWIFTSHADER_ICD to vk_swiftshader_icd.json",
  },
  lavapipe: {
    path: firstExisting([env.HALYARD_LAVAPIPE_ICD]),
    remedy: "install conda-forge's mesa-lavapipe, and set HALYARD_LAVAPIPE_ICD to its lvp_icd.*.json",
  },
  deno: {
    path: firstExisting([env.HALYARD_DENO]),
    remedy: "install conda-forge's deno and mesa-lavapipe, and set HALYARD_DENO and HALYARD_LAVAPIPE_ICD",
  },
  chromium: {
    path: firstExisting(env.HALYARD_CHROMIUM ? [env.HALYARD_CHROMIUM] : ["chromium", "google-chrome"].flatMap(onPath)),
    remedy: "put chromium on PATH, or set HALYARD_CHROMIUM to it",
  },
  firefox: {
    path: firstExisting(["firefox-esr", "firefox"].flatMap(onPath)),
    remedy: "install Debian's firefox-esr",
  },
  webkit: {
    path: firstExisting(onPath("xvfb-run")) && firstExisting(onPath("WebKitWebDriver")),
    remedy: "install Debian's webkit2gtk-driver, xvfb and xauth",
  },
};

/** Says that the tests on a component cannot run. In CI that is a failure. */
export function reportMissing(what: string, remedy: string): void {
  if (env.CI) throw new Error(`${what} cannot run in CI: ${remedy}`);
  console.warn(`SKIPPED ${what}: ${remedy}`);
}
