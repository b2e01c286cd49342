import { test } from "node:test";
import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import { expect } from "chai";
import * as ort from "onnxruntime-node";
import { runModel } from "../../src/onnx-node.ts";
import { addHalf, countFrom } from "../kernels.ts";
import { expectedRow, ROW_COUNTS, WIDTH } from "../model.ts";
import { withPeakGrowth } from "./peak-memory.ts";

test("the model runs between two kernels, and the only copy is the array that run() returns", async () => {
  const rows = ROW_COUNTS["large.onnx"];
  const session = await ort.InferenceSession.create("public/large.onnx");
  await using device = await openDevice("cpu-native");
  using x = Tensor.empty([rows, WIDTH], { device }).fill(1);
  using y = Tensor.empty([rows, WIDTH], { device }).fill(1);
  await device.synchronize();

  const { grownBytes } = await withPeakGrowth(async () => {
    device.stream.launch(countFrom, [x.size], { start: 7, x });
    await runModel(session, x, y);
    device.stream.launch(addHalf, [y.size], { y });
    await device.synchronize();
  });

  for (const row of [0, 12_345, rows - 1]) expect(await y.select(0, row).toArray()).to.eql(expectedRow(7, row));
  expect(grownBytes / y.buffer.byteLength, "copies of a tensor").to.be.within(0.9, 1.5);
});

test("onnxruntime refuses the cpu device's shared memory", async () => {
  const session = await ort.InferenceSession.create("public/small.onnx");
  await using device = await openDevice("cpu");
  using x = Tensor.zeros([ROW_COUNTS["small.onnx"], WIDTH], { device });
  using y = Tensor.zeros(x.shape, { device });
  expect(String(await runModel(session, x, y).catch((error) => error))).to.equal("Error: Invalid argument");
});
