import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { buildSite } from "../support/chromium.ts";

const site = await buildSite(new URL("page", import.meta.url));
afterAll(() => site.close());

test.each([
  { device: "webgpu", secondDevice: "cpu", isolated: true },
  { device: "cpu", isolated: true },
  { device: "cpu", isolated: false },
])("the kit passes on $device, with cross-origin isolation: $isolated", { timeout: 600_000 }, async (options) => {
  const { isolated, ...kitOptions } = options;
  const { page, errors } = await site.visit({ isolated });
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(isolated);
  const { results, passed, skipped } = await page.evaluate((given) => runConformance(given), kitOptions);
  await page.close();
  expect(results.filter(({ status }) => status === "failed")).toEqual([]);
  expect(passed).toBeGreaterThan(5 * skipped);
  expect(errors).toEqual([]);
});

test("without navigator.gpu, listDevices says why", async () => {
  const { page } = await site.visit({ isolated: false, before: () => delete Navigator.prototype.gpu });
  const { devices, unavailable } = await page.evaluate(() => listDevices());
  expect(devices.map(({ name }) => name)).toEqual(["cpu:0"]);
  expect(unavailable).toEqual([{ platform: "webgpu", reason: expect.stringMatching(/no navigator.gpu.*HTTPS/) }]);
});

test("the bundle holds no Node code", async () => {
  const folder = join(site.outDir, "assets");
  const texts = await Promise.all((await readdir(folder)).map((file) => readFile(join(folder, file), "utf8")));
  expect(texts.join()).toContain("navigator.gpu");
  expect(texts.join().match(/["'`]node:|dawn\.node|createRequire|vite-browser-external|VK_ICD/g)).toBeNull();
});
