import { availableParallelism } from "node:os";
import { openDevice, type Tensor } from "@halyard/core";
import { loadSafetensors } from "@halyard/io";
import { type Cropping, crop, resnet } from "classify";
import { readJson } from "model-hub";
import { readFrame } from "preprocess/files";
import { HALYARD, type Row, speedAtLeast, type Trial } from "../harness/suite.ts";
import { ONNX_RUNTIME, ONNX_RUNTIME_WEB } from "../peers/names.ts";
import type { OnnxGraph } from "../peers/onnx-graph.ts";
import { onnxTrial } from "../peers/onnxruntime.ts";
import { download, inExamples } from "./files.ts";

type Weights = ReadonlyMap<string, readonly [values: Float32Array, shape: readonly number[]]>;

const MODEL = "timm/resnet18.a1_in1k";
/** ImageNet's Egyptian cat and tabby. */
const LIKELIEST = [285, 281];

const likeliest = (logits: ArrayLike<number>): number[] =>
  [...Array.from(logits).entries()]
    .sort(([, a], [, b]) => b - a)
    .slice(0, LIKELIEST.length)
    .map(([index]) => index);

async function load(platform: string) {
  const device = await openDevice(platform);
  const config = await readJson<{ pretrained_cfg: Cropping }>(await download(MODEL, "config.json"));
  const { tensors } = await loadSafetensors(await download(MODEL, "model.safetensors"), { device });
  const photo = await readFrame(inExamples("classify/test/fixtures/cat.png"));
  return { device, tensors, image: crop(photo, config.pretrained_cfg, device) };
}

async function halyard(platform: string): Promise<Trial> {
  const { device, tensors, image } = await load(platform);
  const forward = resnet(tensors, device);
  let latest: Float32Array;
  return {
    threads: availableParallelism(),
    note: device.info.description,
    async run() {
      using logits = forward(image);
      latest = await logits.read();
    },
    result: () => likeliest(latest),
  };
}

/** The layers as PyTorch would export them. The runtime folds and fuses them itself. */
function resnetGraph(graph: OnnxGraph, weights: Weights): string {
  const constant = (name: string) => graph.constant(...(weights.get(name) as [Float32Array, number[]]));
  const relu = (x: string) => graph.node("Relu", [x]);
  const window = (side: number, stride: number) => ({
    kernel_shape: [side, side],
    pads: Array<number>(4).fill(side >> 1),
    strides: [stride, stride],
  });
  function convolve(x: string, name: string, norm: string, side: number, stride: number): string {
    const y = graph.node("Conv", [x, constant(`${name}.weight`)], window(side, stride));
    const parts = ["weight", "bias", "running_mean", "running_var"].map((part) => constant(`${norm}.${part}`));
    return graph.node("BatchNormalization", [y, ...parts]);
  }
  let x = graph.node("MaxPool", [relu(convolve("x", "conv1", "bn1", 7, 2))], window(3, 2));
  for (const name of [1, 2, 3, 4].flatMap((layer) => [`layer${layer}.0`, `layer${layer}.1`])) {
    const shrinks = weights.has(`${name}.downsample.0.weight`);
    const middle = relu(convolve(x, `${name}.conv1`, `${name}.bn1`, 3, shrinks ? 2 : 1));
    const skip = shrinks ? convolve(x, `${name}.downsample.0`, `${name}.downsample.1`, 1, 2) : x;
    x = relu(graph.node("Add", [convolve(middle, `${name}.conv2`, `${name}.bn2`, 3, 1), skip]));
  }
  const means = graph.node("Flatten", [graph.node("GlobalAveragePool", [x])]);
  return graph.node("Gemm", [means, constant("fc.weight"), constant("fc.bias")], { transB: 1 });
}

async function onnx(peer: typeof ONNX_RUNTIME | typeof ONNX_RUNTIME_WEB): Promise<Trial> {
  const { device, tensors, image } = await load("cpu");
  const read = async ([name, tensor]: [string, Tensor]) =>
    [name, [await tensor.astype("float32").read(), tensor.shape]] as const;
  const weights: Weights = new Map(await Promise.all([...tensors].map(read)));
  const planes = image.permute([2, 0, 1]);
  const trial = await onnxTrial(peer, await planes.read(), [1, ...planes.shape], (graph) =>
    resnetGraph(graph, weights),
  );
  await device.close();
  return { ...trial, result: async () => likeliest(await trial.result()) };
}

/** From a cropped photo to logits on the host. */
export function resnetRow(platform: "cpu" | "cpu-native"): Row {
  const [peer, ratio] = platform === "cpu" ? ([ONNX_RUNTIME_WEB, 1] as const) : ([ONNX_RUNTIME, 0.8] as const);
  return {
    name: `resnet-${platform}`,
    title: `ResNet-18 on ${platform}: one image`,
    contenders: { [HALYARD]: () => halyard(platform), [peer]: () => onnx(peer) },
    expected: () => ({ values: LIKELIEST }),
    targets: [speedAtLeast(ratio, peer)],
  };
}
