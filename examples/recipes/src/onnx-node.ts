import type { Tensor } from "@halyard/core";
import * as ort from "onnxruntime-node";

/** Runs a model of one input and one output on two contiguous tensors, once earlier work on them is done. */
export async function runModel(session: ort.InferenceSession, input: Tensor<"float32">, output: Tensor<"float32">) {
  using x = await input.map("read");
  using y = await output.map("write");
  await session.run(
    { [session.inputNames[0]]: new ort.Tensor(x.data, input.shape) },
    { [session.outputNames[0]]: new ort.Tensor(y.data, output.shape) },
  );
}
