// The main job's kernel, large enough to need the workers, against a plain loop.

import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { checkResult, preprocess, testCard } from "preprocess";

const SIZE = 224;
const frame = testCard(640, 360);

await using device = await openDevice("cpu", { threads: 2 });
using planes = Tensor.empty([3, SIZE, SIZE], { device, dtype: "float32" });
preprocess(frame, planes);
checkResult(frame, SIZE, await planes.read());
console.log(`right on ${device.info.description}`);
