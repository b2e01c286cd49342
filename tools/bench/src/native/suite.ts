import { availableParallelism } from "node:os";
import { type Device, openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu-native";
import { resizeAndNormalise, testCard } from "preprocess";
import { type OnDevice, onCpu } from "../cpu/contenders.ts";
import { suite as elementwise } from "../cpu/suite.ts";
import { startUpMs } from "../footprint/start-up.ts";
import { convolutionByOnnxRuntime } from "../formulas/convolution.ts";
import { MATRIX_VECTOR } from "../formulas/matrix-vector.ts";
import { suite as formulas } from "../formulas/suite.ts";
import {
  type Contender,
  type Gauge,
  HALYARD,
  type Row,
  type Suite,
  speedAtLeast,
  type Work,
} from "../harness/suite.ts";
import { suite as memory } from "../memory/suite.ts";
import { CPU_BACKEND, NUMPY, ONNX_RUNTIME } from "../peers/names.ts";
import { suite as untuned } from "../untuned/suite.ts";

const WITH_GCC = "with gcc";
const FLOAT32 = "in float32";

/** Each contender has a process of its own, and so its own `CC`. */
function onNative(compiler: string, setUp: (device: Device) => Work): Contender {
  return async () => {
    process.env.CC = compiler;
    const device = await openDevice("cpu-native");
    return { threads: availableParallelism(), note: device.info.description, ...setUp(device) };
  };
}

/** From the caller's pixels to the caller's planes, both wrapped anew for each frame. */
function preprocessWrapped(device: Device): Work {
  const [{ pixels, width, height }, size] = [testCard(1920, 1080), 640];
  const result = new Float32Array(3 * size * size);
  return {
    async run() {
      using from = device.wrapBuffer(pixels);
      using to = device.wrapBuffer(result);
      device.stream.launch(resizeAndNormalise, [size, size], {
        pixels: Tensor.fromBuffer(from, { dtype: "uint8", shape: [height, width, 3] }),
        planes: Tensor.fromBuffer(to, { dtype: "float32", shape: [3, size, size] }),
      });
      await device.stream.synchronize();
    },
    result: () => result,
  };
}

/** The rival that a row's target names, and the ratio. */
function goalOf({ name, contenders }: Row): [ratio: number, rival: string, contender?: Contender] {
  if (name.startsWith("product")) return [0.85, NUMPY, contenders[NUMPY]];
  if (name.startsWith("convolution")) return [0.8, ONNX_RUNTIME, convolutionByOnnxRuntime];
  if (name === "softmax") return [4, NUMPY, contenders[NUMPY]];
  if (name === "matvec-float16") return [1.7, FLOAT32, onNative("clang", MATRIX_VECTOR.float32)];
  if (name === "matvec-q8_0") return [2.5, FLOAT32, onNative("clang", MATRIX_VECTOR.float32)];
  return [{ tanh: 2, preprocess: 1.8 }[name] ?? 1, CPU_BACKEND];
}

function natively(row: Row): Row {
  const original = row.contenders[HALYARD] as OnDevice;
  const setUp = row.name === "preprocess" ? preprocessWrapped : original.setUp;
  const [ratio, rival, contender] = goalOf(row);
  return {
    ...row,
    name: `native-${row.name}`,
    watchStalls: false,
    contenders: {
      [HALYARD]: onNative("clang", setUp),
      [WITH_GCC]: onNative("gcc", setUp),
      [CPU_BACKEND]: onCpu(setUp),
      ...(contender && { [rival]: contender }),
    },
    targets: [speedAtLeast(ratio, rival)],
  };
}

function startUp(compiler: string, isWarm: boolean): Gauge {
  const cache = isWarm ? "warm" : "cold";
  return {
    name: `native-start-up-${cache}-${compiler}`,
    title: `From import to a first result, ${compiler}, ${cache} cache`,
    unit: "ms",
    atMost: isWarm ? 100 : 600,
    async measure() {
      process.env.CC = compiler;
      if (!isWarm) process.env.HALYARD_CPU_NATIVE_CACHE = "off";
      // This throws UNAVAILABLE for a compiler that is missing, which the new processes could only fail on.
      await (await openDevice("cpu-native")).close();
      return startUpMs("cpu-native", 256);
    },
  };
}

/** The rows of the cpu's suites, unchanged, on cpu-native. "Halyard" has clang, which it prefers. */
export const suite: Suite = {
  rows: [formulas, elementwise, untuned, memory].flatMap(({ rows }) => rows.map(natively)),
  gauges: ["clang", "gcc"].flatMap((compiler) => [startUp(compiler, true), startUp(compiler, false)]),
};
