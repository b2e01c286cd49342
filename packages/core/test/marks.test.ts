import fc from "fast-check";
import { expect, test } from "vitest";
import { FailureMarks } from "../src/runtime/ordering/marks.ts";

test("marks agree with a record of every byte", () => {
  const range = fc.record({ byteOffset: fc.nat(20), byteLength: fc.nat(10) });
  const property = fc.property(
    fc.array(fc.tuple(range, fc.option(fc.nat(), { nil: undefined, freq: 2 }), range)),
    (steps) => {
      const marks = new FailureMarks();
      const bytes = Array(30).fill(undefined);
      for (const [written, failure, read] of steps) {
        marks.set(written, failure);
        bytes.fill(failure, written.byteOffset, written.byteOffset + written.byteLength);
        const first = bytes
          .slice(read.byteOffset, read.byteOffset + read.byteLength)
          .find((each) => each !== undefined);
        expect([marks.failureIn(read), marks.isEmpty]).toEqual([first, bytes.every((each) => each === undefined)]);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
