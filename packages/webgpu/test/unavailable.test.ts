import { expect, test } from "vitest";
import { plainlyLacksVulkan } from "../src/vulkan.ts";
import { runScript } from "./support/child.ts";

const DAWN_IS_LOADED = `console.log(process.report.getReport().sharedObjects.some((path) => path.includes("dawn.node")))`;

test.runIf(process.platform === "linux")("with no Vulkan driver, listDevices says what to install", async () => {
  const { exit, output } = await runScript(
    `const { devices, unavailable } = await listDevices();
     const code = await openDevice("webgpu").catch((error) => error.code);
     console.log(JSON.stringify({ devices, unavailable, code }));`,
    { VK_ICD_FILENAMES: "/no/driver.json", VK_DRIVER_FILES: "/no/driver.json" },
  );
  expect(exit).toBe(0);
  expect(JSON.parse(output)).toEqual({
    devices: [],
    unavailable: [{ platform: "webgpu", reason: expect.stringMatching(/no adapter.*libvulkan1.*VK_ICD_FILENAMES/) }],
    code: "UNAVAILABLE",
  });
});

test("importing loads no Dawn", async () => {
  expect(await runScript(DAWN_IS_LOADED)).toEqual({ exit: 0, output: "false" });
});

test("a runtime's own navigator.gpu comes before Dawn", async () => {
  const script = `
    let asked = false;
    const gpu = { requestAdapter: async () => ((asked = true), null) };
    Object.defineProperty(globalThis, "navigator", { value: { gpu } });
    console.log((await listDevices()).devices.length, asked);`;
  expect(await runScript(script)).toEqual({ exit: 0, output: "0 true" });
});

test.runIf(plainlyLacksVulkan())("on a machine with no trace of Vulkan, Dawn is not even loaded", async () => {
  expect(await runScript(`await listDevices(); ${DAWN_IS_LOADED}`)).toEqual({ exit: 0, output: "false" });
});
