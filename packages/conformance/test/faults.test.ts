import { registerPlatform } from "@halyard/core/plugin";
import { expect, test } from "vitest";
import { doublePlatform, registerDouble } from "../../core/test/doubles/backend.ts";
import { runConformance } from "../src/index.ts";
import { FAULTS } from "./doubles/faults.ts";

let planted = 0;

test.for(Object.entries(FAULTS))("it catches that %s", async ([, fault]) => {
  const filter = fault.caughtBy;
  const clean = await runConformance({ device: registerDouble(fault.options), filter });
  expect(clean.results).toMatchObject([{ status: "passed" }]);

  const platform = doublePlatform(`faulty-${++planted}`, fault.options);
  registerPlatform({
    ...platform,
    async openDevice(request) {
      const device = await platform.openDevice(request);
      fault.plant(device);
      return device;
    },
  });
  const faulty = await runConformance({ device: platform.name, filter });
  expect(faulty.results).toMatchObject([{ status: "failed", stack: expect.stringMatching(/^Mismatch/) }]);
});

// The double's interpreter runs on the calling thread, which is this very fault.
test("it catches that a launch blocks the event loop", async () => {
  const { results } = await runConformance({ device: registerDouble(), filter: "timer keeps firing" });
  expect(results).toMatchObject([{ status: "failed", reason: expect.stringContaining("the timer fires") }]);
});
