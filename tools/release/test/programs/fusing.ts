// A sum whose last product is inexact, so that it tells whether the multiplication was fused with the addition.

import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, output, sum } from "@halyard/core/kernel";
import "@halyard/cpu";

const dot = kernel({ a: input("float32"), b: input("float32"), y: output("float32") }, ({ a, b, y }) => {
  y.set(
    0,
    sum(0, a.shape[0], (k) => a.at(k).mul(b.at(k))),
  );
});

await using device = await openDevice("cpu");
using a = Tensor.from([-1, 1 + 2 ** -12], { device });
using b = Tensor.from([1 + 2 ** -11, 1 + 2 ** -12], { device });
using y = Tensor.empty([1], { device, dtype: "float32" });
device.stream.launch(dot, [1], { a, b, y });
console.log((await y.read())[0]);
