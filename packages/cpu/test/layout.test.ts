import { expect, test } from "vitest";
import { HEAP_START, LANES, ringAddress } from "../src/memory/layout.ts";

test("the runtime's own areas end before the heap", () => {
  expect(ringAddress(LANES)).toBeLessThanOrEqual(HEAP_START);
});
