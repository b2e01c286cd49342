import { Tensor } from "@halyard/core";
import { gpuBufferOf } from "@halyard/webgpu";
import { expect } from "chai";
import { openModel, runModel } from "../../src/onnx-web.ts";
import { addHalf, countFrom } from "../kernels.ts";
import { expectedRow, ROW_COUNTS, WIDTH } from "../model.ts";
import { transfersOf } from "./traffic.ts";

export async function check(): Promise<void> {
  const rows = ROW_COUNTS["small.onnx"];
  const { session, device } = await openModel(new Uint8Array(await (await fetch("small.onnx")).arrayBuffer()));
  const x = Tensor.empty([rows, WIDTH], { device });
  const rounds = [3, 40, 77].map((start) => ({ start, y: Tensor.empty(x.shape, { device }) }));
  const buffers = [x, ...rounds.map(({ y }) => y)].map((tensor) => gpuBufferOf(tensor));

  // Nothing is awaited between the rounds, and each overwrites x, so only program order keeps them apart.
  const transfers = await transfersOf(buffers, () => {
    for (const { start, y } of rounds) {
      device.stream.launch(countFrom, [x.size], { start, x });
      runModel(session, x, y);
      device.stream.launch(addHalf, [y.size], { y });
    }
    return device.synchronize();
  });
  expect(transfers, "transfers of the model's input and output").to.eql([]);

  const reads = await transfersOf(buffers, async () => {
    for (const { start, y } of rounds) {
      expect(await y.toArray()).to.eql(Array.from({ length: rows }, (_, row) => expectedRow(start, row)));
    }
  });
  expect(reads, "the watch sees a read").to.include("copyBufferToBuffer");

  expect(() => runModel(session, x.slice(0, 1), x))
    .to.throw()
    .with.property("code", "INVALID_ARGUMENT");
  await device.close();
  await session.release();
}
