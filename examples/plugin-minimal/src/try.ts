import { openDevice, Tensor } from "@halyard/core";
import "./index.js";

await using device = await openDevice("heap");
using x = Tensor.zeros([2, 3], { device });
x.slice(1, 0, 2).fill(2.5);
using y = x.permute([1, 0]).astype("int8");
console.log(await y.toArray()); // [ [ 2, 2 ], [ 2, 2 ], [ 0, 0 ] ]
