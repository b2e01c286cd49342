import { type Device, openDevice, Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import { onCpu } from "../cpu/contenders.ts";
import { randomFloats } from "../harness/data.ts";
import { HALYARD, type Row, type Work } from "../harness/suite.ts";
import { floatsOn } from "./launching.ts";

/** A matrix of this side times a vector takes one core about 20 µs. */
const SIDE = 512;
const LAYERS = 100;

const layer = kernel(
  { w: input("float32", ["n", "n"]), x: input("float32", ["n"]), y: output("float32", ["n"]) },
  ({ w, x, y }, [row]) =>
    y.set(
      row,
      sum(0, x.shape[0], (j) => w.at(row, j).mul(x.at(j))),
    ),
);

/** The weights move each value one place on, so the result is exact. */
function layersOn(device: Device): Work {
  const weights = new Float32Array(SIDE * SIDE).map((_, at) =>
    Number(at % SIDE === (Math.floor(at / SIDE) + 1) % SIDE),
  );
  const w = floatsOn(device, weights, [SIDE, SIDE]);
  const [even, odd] = [Tensor.empty([SIDE], { device }), Tensor.empty([SIDE], { device })];
  const [first, into] = [randomFloats(SIDE, 1), new Float32Array(SIDE)];
  return {
    run() {
      even.write(first);
      for (let done = 0; done < LAYERS; done += 2) {
        device.stream.launch(layer, [SIDE], { w, x: even, y: odd });
        device.stream.launch(layer, [SIDE], { w, x: odd, y: even });
      }
      return even.read({ into });
    },
    result: () => into,
  };
}

/** Whether short launches that each need the one before still use every core. */
export const layersRow: Row = {
  name: "layers",
  title: "A chain of 100 short launches (512² times a vector), each",
  operations: LAYERS,
  contenders: {
    [HALYARD]: onCpu(layersOn),
    "on one thread": async () => ({ threads: 1, ...layersOn(await openDevice("cpu", { threads: 1 })) }),
  },
  expected() {
    const first = randomFloats(SIDE, 1);
    return { values: first.map((_, at) => first[(at + LAYERS) % SIDE] as number) };
  },
  targets: [],
};
