import { expect, test } from "vitest";
import { runScript } from "./support/child.ts";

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
  const script = `console.log(process.report.getReport().sharedObjects.some((path) => path.includes("dawn.node")))`;
  expect(await runScript(script)).toEqual({ exit: 0, output: "false" });
});

test("a runtime's own navigator.gpu comes before Dawn", async () => {
  const script = `
    let asked = false;
    const gpu = { requestAdapter: async () => ((asked = true), null) };
    Object.defineProperty(globalThis, "navigator", { value: { gpu } });
    console.log((await listDevices()).devices.length, asked);`;
  expect(await runScript(script)).toEqual({ exit: 0, output: "0 true" });
});
