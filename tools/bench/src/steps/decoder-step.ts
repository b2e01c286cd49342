// The work of one token in a small language model: a norm and two products with a vector, 34 times over.

import { type Device, Tensor } from "@halyard/core";
import { input, kernel, maximum, output, parallel, sum } from "@halyard/core/kernel";
import { floatsOn } from "../formulas/launching.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, type Row, type Trial, timeAtMost } from "../harness/suite.ts";
import { on, type PlatformName } from "./devices.ts";

const [WIDTH, HIDDEN, BLOCKS] = [288, 768, 34];

const norm = kernel({ x: input("float32", ["n"]), y: output("float32", ["n"]) }, ({ x, y }) => {
  const largest = maximum(0, x.shape[0], (j) => x.at(j).abs());
  parallel(0, x.shape[0], (j) => y.set(j, x.at(j).div(largest)));
});

const project = kernel(
  { w: input("float32", ["m", "n"]), x: input("float32", ["n"]), y: output("float32", ["m"]) },
  ({ w, x, y }, [row]) =>
    y.set(
      row,
      sum(0, x.shape[0], (j) => w.at(row, j).mul(x.at(j))),
    ),
);

/** Weights that copy, so that the result is known. */
function copying(device: Device, rows: number, columns: number): Tensor<"float32"> {
  const weights = new Float32Array(rows * columns);
  for (let at = 0; at < WIDTH; at++) weights[at * columns + at] = 1;
  return floatsOn(device, weights, [rows, columns]);
}

function stepOn(device: Device, isProfiled: boolean): Trial {
  const { stream } = device;
  const x = floatsOn(device, randomFloats(WIDTH, 1), [WIDTH]);
  const [normed, hidden] = [Tensor.empty([WIDTH], { device }), Tensor.empty([HIDDEN], { device })];
  const blocks = Array.from({ length: BLOCKS }, () => ({
    up: copying(device, HIDDEN, WIDTH),
    down: copying(device, WIDTH, HIDDEN),
  }));
  function step(): Promise<void> {
    for (const { up, down } of blocks) {
      stream.launch(norm, [1], { x, y: normed });
      stream.launch(project, [HIDDEN], { w: up, x: normed, y: hidden });
      stream.launch(project, [WIDTH], { w: down, x: hidden, y: x });
    }
    return stream.synchronize();
  }
  return { run: isProfiled ? () => device.profile(step) : step, result: () => x.read() };
}

export function profileRow(platform: PlatformName): Row {
  const plain = "not profiled";
  return {
    name: `profile-${platform}`,
    title: `A profiled decoder step of 102 launches and 15M weights, ${platform}`,
    contenders: {
      [HALYARD]: on(platform, (device) => stepOn(device, true)),
      [plain]: on(platform, (device) => stepOn(device, false)),
    },
    expected() {
      const first = randomFloats(WIDTH, 1);
      const largest = Math.max(...first.map(Math.abs));
      return { values: first.map((value) => value / largest), tolerance: 1e-5 };
    },
    targets: [timeAtMost(1.2, plain)],
  };
}
