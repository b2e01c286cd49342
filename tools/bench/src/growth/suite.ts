import { chainRow, queueRow } from "../cpu/chain.ts";
import { float16Row } from "../cpu/float16.ts";
import { mandelbrotRow } from "../cpu/mandelbrot.ts";
import { preprocessRow } from "../cpu/preprocess.ts";
import { saxpyRow } from "../cpu/saxpy.ts";
import { tanhRow } from "../cpu/tanh.ts";
import { transposeRow } from "../cpu/transpose.ts";
import { HALYARD, memoryAtMost, type Row, type Suite, timeAtMost } from "../harness/suite.ts";
import { transferRow } from "../memory/transfers.ts";

const ORIGINAL = "the original size";

/** Linear growth gives 10 and quadratic 100. The margin is for work that fits in the caches at its original size. */
const TIME_BOUND = 15;

function tenfold(rowAt: (scale: number) => Row): Row {
  const [original, large] = [rowAt(1), rowAt(10)];
  return {
    name: `tenfold-${original.name}`,
    title: `Ten times: ${original.title.replace(/, each$/, "")}`,
    contenders: {
      [HALYARD]: large.contenders[HALYARD],
      [ORIGINAL]: async () => ({ ...(await original.contenders[HALYARD]()), expected: original.expected }),
    },
    expected: large.expected,
    targets: [timeAtMost(TIME_BOUND, ORIGINAL), memoryAtMost(10, ORIGINAL)],
  };
}

const queues = [10_000, 100_000].map((launches) => (scale: number) => queueRow(launches * scale));

const transfers = (["write", "read", "fill"] as const).map(
  (kind) => (scale: number) => transferRow(kind, { host: 0, device: 0 }, scale),
);

/** Halyard at ten times each size, beside itself at the original one. */
export const suite: Suite = {
  rows: [
    preprocessRow,
    tanhRow,
    saxpyRow,
    transposeRow,
    float16Row,
    mandelbrotRow,
    chainRow,
    ...queues,
    ...transfers,
  ].map(tenfold),
};
