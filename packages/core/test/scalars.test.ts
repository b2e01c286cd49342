import { expect, test } from "vitest";
import { writeScalar } from "../src/plugin.ts";

test.each([
  ["bool", 1, "01000000"],
  ["int32", -2, "feffffff"],
  ["uint32", 2 ** 32 - 2, "feffffff"],
  ["float32", -0, "00000080"],
  ["int64", -2n, "feffffffffffffff"],
  ["uint64", 2n ** 63n + 1n, "0100000000000080"],
  ["float64", 1, "000000000000f03f"],
])("writeScalar of the %s %s", (type, value, hex) => {
  const bytes = new Uint8Array(10).fill(0xaa);
  writeScalar(new DataView(bytes.buffer), 1, type, value);
  expect(Buffer.from(bytes).toString("hex")).toBe(`aa${hex}`.padEnd(20, "a"));
});
