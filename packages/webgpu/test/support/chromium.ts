import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { build, preview } from "vite";
import { COMPONENTS } from "./components.ts";

const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** WebGPU on SwiftShader. A canvas works only if the compositor is on the same driver. */
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
];

/** Builds the Vite project in `folder`, as a user would, and starts headless Chromium to visit it on loopback. */
export async function buildSite(folder: URL, { args = [] } = {}) {
  const outDir = await mkdtemp(join(tmpdir(), "halyard-site-"));
  const config = { root: fileURLToPath(folder), logLevel: "warn", build: { outDir, emptyOutDir: true } } as const;
  await build(config);
  const browser = await chromium.launch({
    executablePath: COMPONENTS.chromium.path,
    args: [...SOFTWARE_WEBGPU, "--disable-quic", ...args],
  });
  const servers = [];
  return {
    outDir,
    /** `errors` collects what the page throws, leaves rejected or logs as an error. */
    async visit({ isolated, before = () => {} }) {
      const server = await preview({
        ...config,
        preview: { host: "127.0.0.1", port: 0, headers: isolated ? ISOLATION : {} },
      });
      servers.push(server);
      const page = await browser.newPage();
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.addInitScript(before);
      await page.goto(server.resolvedUrls.local[0]);
      return { page, errors };
    },
    async close() {
      await browser.close();
      await Promise.all(servers.map((server) => server.close()));
      await rm(outDir, { recursive: true });
    },
  };
}
