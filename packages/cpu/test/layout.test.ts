import { expect, test } from "vitest";
import { HEAP_START, RINGS, ringAddress } from "../src/memory/layout.ts";

test("the runtime's own areas end before the heap", () => {
  expect(ringAddress(RINGS)).toBeLessThanOrEqual(HEAP_START);
});
