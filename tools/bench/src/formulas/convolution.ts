import { type Device, Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import { onCpu } from "../cpu/contenders.ts";
import { randomFloats } from "../harness/data.ts";
import { type Contender, HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";
import { onnxConvolution } from "../peers/onnxruntime.ts";
import { floatsOn, type Launching, launching } from "./launching.ts";
import { expectedProduct, productOn, type Sizes } from "./product.ts";

const SIDE = 56;
const CHANNELS = 64;

const channelsFirst = kernel(
  {
    x: input("float32", ["c", "h", "w"]),
    f: input("float32", ["o", "c", 3, 3]),
    y: output("float32", ["o", "h", "w"]),
  },
  ({ x, f, y }, [o, i, j]) => {
    const taps = sum(0, x.shape[0], (c) =>
      sum(0, 3, (u) => sum(0, 3, (v) => x.at(c, i.add(u).sub(1), j.add(v).sub(1)).mul(f.at(o, c, u, v)))),
    );
    y.set([o, i, j], taps);
  },
);

const channelsLast = kernel(
  {
    x: input("float32", ["h", "w", "c"]),
    f: input("float32", [3, 3, "c", "o"]),
    y: output("float32", ["h", "w", "o"]),
  },
  ({ x, f, y }, [i, j, o]) => {
    const taps = sum(0, 3, (u) =>
      sum(0, 3, (v) => sum(0, x.shape[2], (c) => x.at(i.add(u).sub(1), j.add(v).sub(1), c).mul(f.at(u, v, c, o)))),
    );
    y.set([i, j, o], taps);
  },
);

const inputs = () => ({ x: randomFloats(SIDE * SIDE * CHANNELS, 1), f: randomFloats(9 * CHANNELS * CHANNELS, 2) });

export function convolutionOn(device: Device, isLast: boolean): Launching {
  const { x, f } = inputs();
  const shape = isLast ? [SIDE, SIDE, CHANNELS] : [CHANNELS, SIDE, SIDE];
  const filters = floatsOn(device, f, isLast ? [3, 3, CHANNELS, CHANNELS] : [CHANNELS, CHANNELS, 3, 3]);
  const y = Tensor.empty(shape, { device });
  const args = { x: floatsOn(device, x, shape), f: filters, y };
  return isLast ? launching(channelsLast, shape, args, y) : launching(channelsFirst, shape, args, y);
}

function plainLoop(isLast: boolean): Float64Array {
  const { x, f } = inputs();
  const y = new Float64Array(x.length);
  const [pixelStride, channelStride] = isLast ? [CHANNELS, 1] : [1, SIDE * SIDE];
  const [tapStride, inStride, outStride] = isLast ? [CHANNELS * CHANNELS, CHANNELS, 1] : [1, 9, 9 * CHANNELS];
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    for (let tap = 0; tap < 9; tap++) {
      const [i, j] = [Math.floor(pixel / SIDE) + Math.floor(tap / 3) - 1, (pixel % SIDE) + (tap % 3) - 1];
      if (Math.min(i, j) < 0 || Math.max(i, j) >= SIDE) continue;
      for (let o = 0; o < CHANNELS; o++) {
        let total = y[pixel * pixelStride + o * channelStride] as number;
        for (let c = 0; c < CHANNELS; c++) {
          const weight = f[tap * tapStride + c * inStride + o * outStride] as number;
          total += (x[(i * SIDE + j) * pixelStride + c * channelStride] as number) * weight;
        }
        y[pixel * pixelStride + o * channelStride] = total;
      }
    }
  }
  return y;
}

/** ONNX has channels first alone, so that is the work that it does beside either layout. */
export const convolutionByOnnxRuntime: Contender = async () => {
  const { x, f } = inputs();
  const trial = await onnxConvolution(x, [1, CHANNELS, SIDE, SIDE], f, [CHANNELS, CHANNELS, 3, 3]);
  return { ...trial, expected: () => ({ values: plainLoop(false), tolerance: 2e-4 }) };
};

const PRODUCT = "the 1024³ product's rate";
const CUBE: Sizes = [1024, 1024, 1024];

/** Runs the product, and reports the time that it took for as many multiplications as the convolution has. */
const atProductRate: Contender = async () => {
  const trial = await onCpu((device) => productOn(device, CUBE))();
  let elapsedMs = Number.NaN;
  return {
    ...trial,
    async run() {
      const start = performance.now();
      await trial.run();
      elapsedMs = performance.now() - start;
    },
    elapsedMs: () => (elapsedMs * 9 * (SIDE * CHANNELS) ** 2) / 1024 ** 3,
    expected: () => expectedProduct(CUBE),
  };
};

export function convolutionRow(isLast: boolean): Row {
  const order = isLast ? "last" : "first";
  return {
    name: `convolution-${order}`,
    title: `3×3 convolution, 56²×64→64, channels ${order}`,
    contenders: { [HALYARD]: onCpu((device) => convolutionOn(device, isLast)), [PRODUCT]: atProductRate },
    expected: () => ({ values: plainLoop(isLast), tolerance: 2e-4 }),
    targets: [speedAtLeast(0.7, PRODUCT)],
  };
}
