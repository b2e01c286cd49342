// Needs nothing of Node's, so it also runs from a browser bundle.

import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { encodeNpz, loadNpz } from "@halyard/io";

await using device = await openDevice("cpu");
using x = Tensor.from([1, 2, 3], { device });
using file = await loadNpz(await encodeNpz({ x }, { compress: true }), { device });
console.log(await file.tensors.get("x")?.toArray()); // [1, 2, 3]
