import { type Device, Tensor } from "@halyard/core";
import { averagePool, convolve, foldNorm, linear, maxPool } from "./kernels.ts";

type Floats = Tensor<"float32">;
type Shape4 = readonly [number, number, number, number];

/**
 * A ResNet of basic blocks, such as ResNet-18, from tensors with timm's names, which may be disposed afterwards. It
 * turns an image of shape [height, width, 3] into logits. What it keeps of the tensors is freed with the device.
 */
export function resnet(tensors: ReadonlyMap<string, Tensor>, device: Device): (image: Floats) => Floats {
  const { stream } = device;
  const zero = Tensor.zeros([], { device });

  function floats(name: string, axes?: readonly number[]): Floats {
    const tensor = tensors.get(name);
    if (tensor === undefined) throw new Error(`the weights have no ${name}`);
    const source = axes ? tensor.permute(axes) : tensor;
    return Tensor.empty(source.shape, { device }).copyFrom(source, { cast: true });
  }

  function convolution(name: string, normName: string, stride: number, floor = 0) {
    const filters = floats(`${name}.weight`, [2, 3, 1, 0]);
    const [, , , outputs] = filters.shape as Shape4;
    const norm = Tensor.empty([2, outputs], { device });
    using weight = floats(`${normName}.weight`);
    using bias = floats(`${normName}.bias`);
    using mean = floats(`${normName}.running_mean`);
    using variance = floats(`${normName}.running_var`);
    stream.launch(foldNorm, [outputs], { weight, bias, mean, variance, norm });
    return (x: Floats, skip: Floats = zero): Floats => {
      const y = Tensor.empty([...x.shape.slice(0, 2).map((size) => Math.ceil(size / stride)), outputs], { device });
      stream.launch(convolve, y.shape, { stride, floor, x, filters, norm, skip: skip.broadcastTo(y.shape), y });
      return y;
    };
  }

  function block(name: string) {
    const stride = /^layer[2-4]\.0$/.test(name) ? 2 : 1;
    const shrink = tensors.has(`${name}.downsample.0.weight`)
      ? convolution(`${name}.downsample.0`, `${name}.downsample.1`, stride, -Infinity)
      : undefined;
    const first = convolution(`${name}.conv1`, `${name}.bn1`, stride);
    const second = convolution(`${name}.conv2`, `${name}.bn2`, 1);
    return (x: Floats): Floats => {
      using middle = first(x);
      using shrunk = shrink?.(x);
      return second(middle, shrunk ?? x);
    };
  }

  function pool(x: Floats): Floats {
    const y = Tensor.empty(
      x.shape.map((size, axis) => (axis < 2 ? Math.ceil(size / 2) : size)),
      { device },
    );
    stream.launch(maxPool, y.shape, { x, y });
    return y;
  }

  const [weight, bias] = [floats("fc.weight"), floats("fc.bias")];
  function head(x: Floats): Floats {
    using means = Tensor.empty(x.shape.slice(2), { device });
    const y = Tensor.empty(bias.shape, { device });
    stream.launch(averagePool, means.shape, { x: x.reshape([-1, means.size]), y: means });
    stream.launch(linear, y.shape, { x: means, weight, bias, y });
    return y;
  }

  const stem = convolution("conv1", "bn1", 2);
  const blocks = [...tensors.keys()].flatMap((key) => /^layer\d\.\d+(?=\.conv1\.weight$)/.exec(key) ?? []);
  const layers = [pool, ...blocks.sort(new Intl.Collator("en", { numeric: true }).compare).map(block), head];
  return (image) =>
    layers.reduce((previous, layer) => {
      using x = previous;
      return layer(x);
    }, stem(image));
}
