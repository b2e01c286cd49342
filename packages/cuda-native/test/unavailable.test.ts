import { expect, test } from "vitest";
import { cleanExit, runNode, runScript } from "./support/child.ts";

test("without the addon, the import works and listDevices gives the remedy", async () => {
  const script = `
    const { devices, unavailable } = await listDevices();
    console.log(devices.length, await codeOf(openDevice("cuda")), unavailable[0].reason);`;
  expect(await runScript(script, { HALYARD_CUDA_ADDON: "/nonexistent/halyard-cuda.node" })).toEqual(
    cleanExit(expect.stringMatching(/^0 UNAVAILABLE .*libcuda has not been built.*(build\.js|macOS)/)),
  );
});

test.skipIf(process.platform !== "linux")("without a compiler, the build says that it left the addon out", async () => {
  const build = (...args: string[]) => runNode(["native/build.js", ...args], { CXX: "/nonexistent/c++" });
  expect(await build("--optional")).toMatchObject({
    exit: 0,
    errors: expect.stringMatching(/left out.*no C\+\+ compiler/),
  });
  expect(await build()).toMatchObject({ exit: 1 });
});
