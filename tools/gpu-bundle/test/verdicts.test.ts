import { expect, test } from "vitest";
import { judge } from "../src/benchmark/verdicts.ts";

const byRow = (results) =>
  Object.fromEntries(
    judge(results, { values: 16, side: 2 })
      .toReversed()
      .map(({ row, ratio, met }) => [row, [ratio, met]]),
  );

test("bandwidth is held against the fastest copy of any library", () => {
  const verdicts = byRow({ halyard: { copy: 16, saxpy: 12, fill: 8, cast: 6 }, cupy: { copy: 8 } });
  expect(verdicts).toMatchObject({ saxpy: [1, true], fill: [0.5, false], cast: [1, true] });
});

test("a row is neither met nor missed without PyTorch's figure", () => {
  const verdicts = byRow({
    halyard: { tinyLaunch: 1, preprocess: 2 },
    pytorch: { preprocess: 3 },
    cupy: { tinyLaunch: 9 },
  });
  expect(verdicts).toMatchObject({ tinyLaunch: [null, null], preprocess: [1.5, false], saxpy: [null, null] });
});

test("a formula's bandwidth allows for its smaller matrix", () => {
  expect(byRow({ halyard: { copy: 8, sum: 1, softmax: 4 } })).toMatchObject({ sum: [1, true], softmax: [0.5, false] });
});
