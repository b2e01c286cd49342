import { openDevice, type Tensor } from "@halyard/core";
import { gpuBufferOf } from "@halyard/webgpu";
import * as ort from "onnxruntime-web/webgpu";

/** Loads a model, and opens a Halyard device on the GPUDevice that runs it. */
export async function openModel(model: Uint8Array) {
  const session = await ort.InferenceSession.create(model, { executionProviders: ["webgpu"] });
  const device = await openDevice("webgpu", { native: await ort.env.webgpu.device });
  return { session, device };
}

const share = (tensor: Tensor<"float32">) =>
  ort.Tensor.fromGpuBuffer(gpuBufferOf(tensor), { dataType: "float32", dims: tensor.shape });

/** Queues a model of one input and one output. Like a launch, it returns at once and runs in program order. */
export function runModel(session: ort.InferenceSession, input: Tensor<"float32">, output: Tensor<"float32">): void {
  const feeds = { [session.inputNames[0]]: share(input) };
  const fetches = { [session.outputNames[0]]: share(output) };
  input.device.stream.external(() => session.run(feeds, fetches), { reads: [input], writes: [output] });
}
