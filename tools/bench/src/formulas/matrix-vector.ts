// The last layer of a small language model, with its weights in three formats.

import { type Device, Tensor } from "@halyard/core";
import { input, kernel, loop, output, sum, variable } from "@halyard/core/kernel";
import { onCpu } from "../cpu/contenders.ts";
import { randomBytes } from "../harness/data.ts";
import { HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";
import { floatsOn, type Launching, launching } from "./launching.ts";

const ROWS = 32_000;
const COLUMNS = 288;
/** Q8_0 keeps this many int8 weights after each float16 scale. */
const BLOCK = 32;
const BLOCKS = COLUMNS / BLOCK;
const SCALE = { value: 2 ** -7, float16Bits: 0x2000 };

const vectors = { x: input("float32", ["n"]), y: output("float32", ["rows"]) };

const asSum = <D extends "float32" | "float16">(dtype: D) =>
  kernel({ w: input(dtype as "float32", ["rows", "n"]), ...vectors }, ({ w, x, y }, [row]) =>
    y.set(
      row,
      sum(0, x.shape[0], (j) => w.at(row, j).mul(x.at(j))),
    ),
  );

const asLoop = kernel({ w: input("float32", ["rows", "n"]), ...vectors }, ({ w, x, y }, [row]) => {
  const total = variable("float32", 0);
  loop(0, x.shape[0], (j) => total.set(total.get().add(w.at(row, j).mul(x.at(j)))));
  y.set(row, total.get());
});

const quantised = kernel(
  {
    w: input("int8", ["rows", "blocks", BLOCK]),
    wScale: input("float16", ["rows", "blocks"]),
    x: input("int8", ["blocks", BLOCK]),
    xScale: input("float32", ["blocks"]),
    y: output("float32", ["rows"]),
  },
  ({ w, wScale, x, xScale, y }, [row]) => {
    const total = sum(0, x.shape[0], (block) => {
      const dot = sum(0, BLOCK, (j) => w.at(row, block, j).mul(x.at(block, j)));
      return dot.cast("float32").mul(wScale.at(row, block).mul(xScale.at(block)));
    });
    y.set(row, total);
  },
);

/** Every format holds these times the scale exactly, so all have one right result. */
const levels = (length: number, seed: number) => new Int8Array(randomBytes(length, seed).buffer);
const scaled = (values: Int8Array) => Float32Array.from(values, (level) => level * SCALE.value);

function floatWeightsOn(device: Device, form: "float32" | "float16" | "loop"): Launching {
  const weights = floatsOn(device, scaled(levels(ROWS * COLUMNS, 1)), [ROWS, COLUMNS]);
  const w = form === "float16" ? (weights.astype(form) as never) : weights;
  const [x, y] = [floatsOn(device, scaled(levels(COLUMNS, 2)), [COLUMNS]), Tensor.empty([ROWS], { device })];
  return launching(form === "loop" ? asLoop : asSum(form), [ROWS], { w, x, y }, y);
}

/** The weights lie as in a GGUF file, and the kernel gets two views of those bytes. */
function blocksOn(device: Device): Launching {
  const weights = levels(ROWS * COLUMNS, 1);
  const bytes = new Int8Array(ROWS * BLOCKS * (2 + BLOCK));
  for (let block = 0; block < ROWS * BLOCKS; block++) {
    bytes.set([SCALE.float16Bits & 255, SCALE.float16Bits >> 8], block * (2 + BLOCK));
    bytes.set(weights.subarray(block * BLOCK, (block + 1) * BLOCK), block * (2 + BLOCK) + 2);
  }
  const blocks = Tensor.from(bytes, { device, dtype: "int8", shape: [ROWS, BLOCKS, 2 + BLOCK] });
  const y = Tensor.empty([ROWS], { device });
  const args = {
    w: blocks.slice(2, 2),
    wScale: blocks.view("float16").select(2, 0),
    x: Tensor.from(levels(COLUMNS, 2), { device, dtype: "int8", shape: [BLOCKS, BLOCK] }),
    xScale: Tensor.empty([BLOCKS], { device }).fill(SCALE.value),
    y,
  };
  return launching(quantised, [ROWS], args, y);
}

export const MATRIX_VECTOR = {
  float32: (device: Device) => floatWeightsOn(device, "float32"),
  float16: (device: Device) => floatWeightsOn(device, "float16"),
  Q8_0: blocksOn,
};

function plainLoop(): Float32Array {
  const [w, x] = [scaled(levels(ROWS * COLUMNS, 1)), scaled(levels(COLUMNS, 2))];
  return new Float32Array(ROWS).map((_, row) =>
    x.reduce((total, each, j) => total + each * (w[row * COLUMNS + j] as number), 0),
  );
}

const RIVALS = { float32: ["as a loop", 3], float16: ["in float32", 1], Q8_0: ["in float32", 2] } as const;

export function matrixVectorRow(format: keyof typeof MATRIX_VECTOR): Row {
  const [rival, ratio] = RIVALS[format];
  return {
    name: `matvec-${format.toLowerCase()}`,
    title: `32000×288 matrix times a vector, ${format}`,
    contenders: {
      [HALYARD]: onCpu(MATRIX_VECTOR[format]),
      [rival]: onCpu((device) => floatWeightsOn(device, format === "float32" ? "loop" : "float32")),
    },
    expected: () => ({ values: plainLoop() }),
    targets: [speedAtLeast(ratio, rival)],
  };
}
