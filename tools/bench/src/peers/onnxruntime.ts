import { availableParallelism } from "node:os";
import type { Trial } from "../harness/suite.ts";
import { peerVersion, requirePeer } from "./install.ts";
import { ONNX_RUNTIME, ONNX_RUNTIME_WEB } from "./names.ts";
import { OnnxGraph } from "./onnx-graph.ts";

/** The part of its API that is used here. */
interface OnnxRuntime {
  env: { wasm: { numThreads: number } };
  Tensor: new (type: "float32", data: Float32Array, shape: readonly number[]) => { readonly data: Float32Array };
  InferenceSession: {
    create(
      model: Uint8Array,
      options: object,
    ): Promise<{ run(inputs: object): Promise<Record<string, { readonly data: Float32Array }>> }>;
  };
}

/** Runs the graph that `build` makes on `values`, with a thread for each core. `build` gives its result's name. */
export async function onnxTrial(
  peer: typeof ONNX_RUNTIME | typeof ONNX_RUNTIME_WEB,
  values: Float32Array,
  shape: readonly number[],
  build: (graph: OnnxGraph) => string,
): Promise<Trial> {
  const { InferenceSession, Tensor, env } = requirePeer<OnnxRuntime>(peer);
  const threads = availableParallelism();
  if (peer === ONNX_RUNTIME_WEB) env.wasm.numThreads = threads;
  // Its threads otherwise spin on into the next contender's turn.
  const extra = { session: { force_spinning_stop: "1" } };
  const graph = new OnnxGraph();
  const result = build(graph);
  const session = await InferenceSession.create(graph.model(shape, result), { intraOpNumThreads: threads, extra });
  const x = new Tensor("float32", values, shape);
  let latest: Float32Array;
  return {
    threads,
    note: `${peer} ${peerVersion(peer)}`,
    async run() {
      latest = (await session.run({ x }))[result]?.data as Float32Array;
    },
    result: () => latest,
  };
}

/** A 3×3 convolution that keeps its input's shape. */
export function onnxConvolution(
  values: Float32Array,
  shape: readonly number[],
  filters: Float32Array,
  filterShape: readonly number[],
): Promise<Trial> {
  return onnxTrial(ONNX_RUNTIME, values, shape, (graph) =>
    graph.node("Conv", ["x", graph.constant(filters, filterShape)], { pads: [1, 1, 1, 1] }),
  );
}
