import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import { expect, test } from "vitest";
import { need, run } from "../../../hub/test/support.ts";
import { errorsOf, fixture } from "../answers.ts";

test.for(["cpu", "cpu-native", "webgpu"])(
  "on %s, ResNet-18 gives timm's logits for a photo",
  async (name, { skip }) => {
    if (name === "webgpu") need("HALYARD_LAVAPIPE_ICD", skip);
    await using device = await openDevice(name);
    const [inFloats, withPillow] = await errorsOf("timm/resnet18.a1_in1k", ["resnet18", "pillow"], device);
    expect(inFloats).toBeLessThan(1e-3);
    // Pillow rounds the resized photo to bytes.
    expect(withPillow).toBeLessThan(0.2);
  },
);

test("the command knows a cat", async () => {
  const { code, stdout } = await run(new URL("../../dist/main.js", import.meta.url), [fixture("cat.png")]);
  expect([code, stdout.split("\n")[1]]).toEqual([0, expect.stringMatching(/9\d\.\d% {2}Egyptian cat/)]);
});
