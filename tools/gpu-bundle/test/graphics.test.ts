import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { graphicsEnvironment } from "../src/graphics.ts";

function hostWith(...files) {
  const root = mkdtempSync(join(tmpdir(), "halyard-host-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const file of files) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), "");
  }
  return { root, environment: (given = {}) => graphicsEnvironment(given, join(root, "out"), root) };
}

test("NVIDIA's files are found where a container's runtime mounts them", () => {
  const files = ["share/vulkan/icd.d/nvidia_icd.json", "share/glvnd/egl_vendor.d/10_nvidia.json", "lib64/libcuda.so"];
  const { root, environment } = hostWith(...files.map((file) => `usr/local/nvidia/${file}`));
  const { VK_ICD_FILENAMES, __EGL_VENDOR_LIBRARY_FILENAMES, LD_LIBRARY_PATH } = environment();
  const firsts = [VK_ICD_FILENAMES, __EGL_VENDOR_LIBRARY_FILENAMES, LD_LIBRARY_PATH].map((list) => list.split(":")[0]);
  expect(firsts).toEqual([files[0], files[1], "lib64"].map((file) => join(root, "usr/local/nvidia", file)));
});

test("a host with none gets files that name the driver, and a caller's choice stands", () => {
  const { environment } = hostWith();
  expect(JSON.parse(readFileSync(environment().VK_ICD_FILENAMES, "utf8")).ICD.library_path).toBe("libEGL_nvidia.so.0");
  expect(environment({ VK_ICD_FILENAMES: "mine.json" }).VK_ICD_FILENAMES).toBe("mine.json");
});
