import { availableParallelism } from "node:os";
import type { Trial } from "../harness/suite.ts";
import { peerVersion, requirePeer } from "./install.ts";
import { ONNX_RUNTIME } from "./names.ts";

/** The part of its API that is used here. */
interface OnnxRuntime {
  Tensor: new (type: "float32", data: Float32Array, shape: readonly number[]) => { readonly data: Float32Array };
  InferenceSession: {
    create(
      model: Uint8Array,
      options: object,
    ): Promise<{ run(inputs: object): Promise<{ y: { readonly data: Float32Array } }> }>;
  };
}

function varint(value: number): Buffer {
  return value < 128 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 127) | 128), varint(value >>> 7)]);
}

type Field = number | string | Uint8Array;

/** A protocol buffer, from its fields by their numbers in onnx.proto. An array is a repeated field. */
function message(fields: Record<number, Field | readonly Field[]>): Buffer {
  const encode = (key: number, value: Field): Buffer[] => {
    if (typeof value === "number") return [varint(key * 8), varint(value)];
    const bytes = Buffer.from(value);
    return [varint(key * 8 + 2), varint(bytes.length), bytes];
  };
  return Buffer.concat(
    Object.entries(fields).flatMap(([key, values]) => [values].flat().flatMap((value) => encode(Number(key), value))),
  );
}

const FLOAT = 1;
const INTEGERS = 7;

/** One padded convolution, whose filters are constants, as in a real model: the session may then repack them. */
function convolutionModel(shape: readonly number[], filters: Float32Array, filterShape: readonly number[]): Buffer {
  const type = message({ 1: message({ 1: FLOAT, 2: message({ 1: shape.map((size) => message({ 1: size })) }) }) });
  const pads = message({ 1: "pads", 8: [1, 1, 1, 1], 20: INTEGERS });
  const graph = message({
    1: message({ 1: ["x", "f"], 2: "y", 4: "Conv", 5: pads }),
    2: "convolution",
    5: message({ 1: filterShape, 2: FLOAT, 8: "f", 9: new Uint8Array(filters.buffer) }),
    11: message({ 1: "x", 2: type }),
    12: message({ 1: "y", 2: type }),
  });
  return message({ 1: 8, 7: graph, 8: message({ 2: 17 }) });
}

/** A 3×3 convolution that keeps its input's shape, on a thread for each core. */
export async function onnxConvolution(
  values: Float32Array,
  shape: readonly number[],
  filters: Float32Array,
  filterShape: readonly number[],
): Promise<Trial> {
  const { InferenceSession, Tensor } = requirePeer<OnnxRuntime>(ONNX_RUNTIME);
  const threads = availableParallelism();
  // Its threads otherwise spin on into the next contender's turn.
  const extra = { session: { force_spinning_stop: "1" } };
  const model = convolutionModel(shape, filters, filterShape);
  const session = await InferenceSession.create(model, { intraOpNumThreads: threads, extra });
  const x = new Tensor("float32", values, shape);
  let latest: Float32Array;
  return {
    threads,
    note: `${ONNX_RUNTIME} ${peerVersion(ONNX_RUNTIME)}`,
    async run() {
      latest = (await session.run({ x })).y.data;
    },
    result: () => latest,
  };
}
