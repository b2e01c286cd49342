// Kernels with indices that no launch can prove inside, so that a checked device has work to do. Their inputs are all ones.

import { type Device, Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import { launching } from "../formulas/launching.ts";
import { MEGA } from "../harness/data.ts";
import { HALYARD, type Row, timeAtMost, type Work } from "../harness/suite.ts";
import { on, type PlatformName } from "./devices.ts";

const convolve = kernel(
  { x: input("float32", 3), f: input("float32", 4), y: output("float32", 3) },
  ({ x, f, y }, [o, i, j]) => {
    const taps = sum(0, x.shape[0], (c) =>
      sum(0, 3, (u) => sum(0, 3, (v) => x.at(c, i.add(u), j.add(v)).mul(f.at(o, c, u, v)))),
    );
    y.set([o, i, j], taps);
  },
);

const flatProduct = kernel(
  { n: "int32", a: input("float32"), b: input("float32"), c: output("float32") },
  ({ n, a, b, c }, [i, j]) =>
    c.set(
      i.mul(n).add(j),
      sum(0, n, (k) => a.at(i.mul(n).add(k)).mul(b.at(k.mul(n).add(j)))),
    ),
);

const swapPairs = kernel({ y: output("float32") }, ({ y }, [i]) => {
  const [even, odd] = [y.at(i.mul(2)), y.at(i.mul(2).add(1))];
  y.set(i.mul(2), odd);
  y.set(i.mul(2).add(1), even);
});

type Ones = (...shape: number[]) => Tensor<"float32">;

const CASES = {
  convolution: {
    title: "3×3 convolution, 58²×64→64",
    result: [64 * 56 * 56, 9 * 64],
    setUp: (ones: Ones, y = ones(64, 56, 56)) =>
      launching(convolve, y.shape, { x: ones(64, 58, 58), f: ones(64, 64, 3, 3), y }, y),
  },
  product: {
    title: "512³ product with flat indices",
    result: [512 ** 2, 512],
    setUp: (ones: Ones, c = ones(512, 512)) =>
      launching(flatProduct, c.shape, { n: 512, a: ones(512, 512), b: ones(512, 512), c }, c),
  },
  "in-place": {
    title: "swap of pairs in place, 4M",
    result: [4 * MEGA, 1],
    setUp: (ones: Ones, y = ones(4 * MEGA)) => launching(swapPairs, [2 * MEGA], { y }, y),
  },
} as const;

export function checkedRows(platform: PlatformName): Row[] {
  return Object.entries(CASES).map(([name, { title, result, setUp }]) => {
    const work = (device: Device): Work => setUp((...shape) => Tensor.empty(shape, { device }).fill(1));
    return {
      name: `checked-${name}-${platform}`,
      title: `A checked ${title}, ${platform}`,
      contenders: { [HALYARD]: on(platform, work, { checked: true }), unchecked: on(platform, work) },
      expected: () => ({ values: new Float32Array(result[0]).fill(result[1]) }),
      targets: [timeAtMost(5, "unchecked")],
    };
  });
}
