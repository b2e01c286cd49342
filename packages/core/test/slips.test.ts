import { openDevice, Tensor } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDouble, registerDouble } from "./doubles/backend.ts";

test.each([
  [
    "a body that only returns its value",
    () => kernel({ y: output("int32") }, (_, [i]) => i, { name: "idle" }),
    /"idle" stores nothing/,
  ],
  [
    "a surplus argument of write",
    (device) => device.stream.write(device.allocate(8), new Uint8Array(8), 4),
    /subBuffer/,
  ],
  ["a surplus argument of set", () => kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, 0, 5)), /y\.set/],
  [
    "an option of a device",
    async () => (await openDevice(registerDouble(), { memorylimit: 8 })).close(),
    /did you mean memoryLimit/,
  ],
  ["an option of a tensor", (device) => Tensor.zeros([1], { device, dType: "int8" }), /did you mean dtype/],
])("%s warns once, and still runs", async (_, slip, message) => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const device = await openDouble();
  onTestFinished(() => warn.mockRestore());
  await slip(device);
  await slip(device);
  await device.close();
  expect(warn.mock.calls).toEqual([[expect.stringMatching(message)]]);
});
