// A container that was given a GPU for CUDA often has NVIDIA's graphics libraries, but not the small files that tell
// Vulkan and EGL of them, or has those where no loader looks.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";

const DATA_FOLDERS = ["/etc", "/usr/share", "/usr/local/share", "/usr/local/nvidia/share", "/usr/local/nvidia"];
const LIBRARY_FOLDERS = ["/usr/local/nvidia/lib64", "/usr/local/nvidia/lib"];
/** It serves Vulkan too, and unlike the usual libGLX_nvidia it needs no X11. */
const HEADLESS_DRIVER = "libEGL_nvidia.so.0";

/** The variables that lead to NVIDIA's driver, where `given` does not set them. It writes missing files to `folder`. */
export function graphicsEnvironment(given: NodeJS.ProcessEnv, folder: string, root = "/"): NodeJS.ProcessEnv {
  const existing = (paths: readonly string[]) =>
    paths.map((path) => join(root, path)).filter((path) => existsSync(path));
  function manifests(path: string, details: object): string {
    const written = join(folder, path.replaceAll("/", "-"));
    const contents = { file_format_version: "1.0.0", ICD: { library_path: HEADLESS_DRIVER, ...details } };
    mkdirSync(folder, { recursive: true });
    writeFileSync(written, JSON.stringify(contents));
    return [...existing(DATA_FOLDERS.map((data) => join(data, path))).slice(0, 1), written].join(delimiter);
  }
  return {
    VK_ICD_FILENAMES: manifests("vulkan/icd.d/nvidia_icd.json", { api_version: "1.3.0" }),
    __EGL_VENDOR_LIBRARY_FILENAMES: manifests("glvnd/egl_vendor.d/10_nvidia.json", {}),
    ...given,
    LD_LIBRARY_PATH: [given.LD_LIBRARY_PATH, ...existing(LIBRARY_FOLDERS)].filter(Boolean).join(delimiter),
  };
}
