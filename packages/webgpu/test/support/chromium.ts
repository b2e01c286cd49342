import { chromium } from "playwright-core";
import { COMPONENTS } from "./components.ts";
import { buildPages } from "./site.ts";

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
  const pages = await buildPages(folder);
  const browser = await chromium.launch({
    executablePath: COMPONENTS.chromium.path,
    args: [...SOFTWARE_WEBGPU, "--disable-quic", ...args],
  });
  return {
    outDir: pages.outDir,
    /** `errors` collects what the page throws, leaves rejected or logs as an error. */
    async visit({ isolated, before = () => {} }) {
      const page = await browser.newPage();
      const errors: string[] = [];
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.addInitScript(before);
      await page.goto(await pages.serve({ isolated }));
      return { page, errors };
    },
    async close() {
      await browser.close();
      await pages.close();
    },
  };
}
