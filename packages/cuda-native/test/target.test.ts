import { expect, test } from "vitest";
import { chooseTarget } from "../src/kernels/target.ts";

const NVRTC = {
  "12.0": { version: 12000, architectures: [70, 72, 75, 80, 86, 87, 89, 90] },
  "12.8": { version: 12080, architectures: [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 120] },
  "13.0": { version: 13000, architectures: [75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121] },
};

test.each([
  [90, "13.0", 13000, "sm_90"],
  [121, "12.8", 13000, "sm_120"],
  [120, "12.0", 12080, "compute_90"],
  [130, "12.8", 12040, undefined],
  [70, "13.0", 13000, undefined],
  [90, "13.0", 12080, undefined],
  // Tegra targets serve only their own chip.
  [103, "12.8", 13000, "sm_100"],
  [88, "12.8", 13000, "sm_86"],
  [73, "12.0", 12000, "sm_70"],
  [111, "13.0", 13000, "compute_103"],
  [87, "12.8", 12080, "sm_87"],
  [110, "13.0", 13000, "sm_110"],
  // And a Tegra chip runs no other GPU's cubin.
  [110, "12.8", 13000, "compute_100"],
  [101, "13.0", 13000, "compute_100"],
])("an sm_%i GPU with NVRTC %s and driver %i gets %s", (architecture, nvrtc, driver, target) => {
  expect(chooseTarget(NVRTC[nvrtc], architecture, driver)).toBe(target);
});
