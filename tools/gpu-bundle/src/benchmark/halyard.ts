// The GPU benchmark's rows in Halyard: benchmark.js DEVICE PLAN_AS_JSON. It checks each row's result, and prints JSON.

import { deepStrictEqual } from "node:assert";
import { type DeviceBuffer, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { checkResult, resizeAndNormalise, testCard } from "preprocess";
import { formulas } from "./formulas.ts";
import { checkEnds, device, measure, plan, seconds, stream } from "./timing.ts";

async function bandwidth(): Promise<void> {
  const saxpy = kernel({ a: "float32", x: input("float32"), y: output("float32") }, ({ a, x, y }, [i]) => {
    y.set(i, a.mul(x.at(i)).add(y.at(i)));
  });
  using x = Tensor.empty([plan.values], { device });
  using y = Tensor.zeros([plan.values], { device });
  x.fill(1.5);

  await measure("copy", () => y.copyFrom(x));
  await checkEnds(y, 1.5);
  const launches = await measure("saxpy", () => stream.launch(saxpy, [plan.values], { a: 2, x, y }));
  await checkEnds(y, 1.5 + 3 * launches);
  await measure("fill", () => y.fill(0.1));
  await checkEnds(y, Math.fround(0.1));
  await measure("cast", () => x.astype("float16").dispose());
  using halves = x.astype("float16");
  await checkEnds(halves, 1.5);
}

async function transfers(): Promise<void> {
  const { transferBytes } = plan;
  using resident = device.allocate(transferBytes);
  using pinned = device.allocate(transferBytes, { memory: "pinned" });
  const pageable = new Uint8Array(transferBytes).fill(3);
  const check = (buffer: DeviceBuffer, byte: number) =>
    checkEnds(Tensor.fromBuffer(buffer, { dtype: "uint8", shape: [transferBytes] }), byte);

  stream.fill(pinned, 1);
  await measure("pinnedUpload", () => stream.copy(pinned, resident));
  await check(resident, 1);
  stream.fill(resident, 2);
  await measure("pinnedDownload", () => stream.copy(resident, pinned));
  await check(pinned, 2);
  await measure("pageableUpload", () => stream.write(resident, pageable));
  pageable.fill(0);
  await measure("pageableDownload", () => stream.read(resident, pageable));
  deepStrictEqual(
    pageable.findIndex((byte) => byte !== 3),
    -1,
  );
}

async function overheads(): Promise<void> {
  const increment = kernel({ x: output("float32") }, ({ x }, [i]) => x.set(i, x.at(i).add(1)));
  using x = Tensor.zeros([1], { device });
  await checkEnds(x, await measure("tinyLaunch", () => stream.launch(increment, [1], { x })));
  await measure("cachedAllocation", () => Tensor.empty([plan.allocationBytes], { device, dtype: "uint8" }).dispose());
}

async function graphs(): Promise<void> {
  const next = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
  const tensors = Array.from({ length: plan.graphLaunches + 1 }, () => Tensor.zeros([1], { device }));
  using graph = stream.capture(() => {
    for (const [at, y] of tensors.slice(1).entries()) stream.launch(next, [1], { x: tensors[at] as typeof y, y });
  });
  await measure("graphReplay", () => stream.replay(graph));
  await checkEnds(tensors.at(-1) as Tensor, plan.graphLaunches);
  for (const tensor of tensors) tensor.dispose();
}

async function preprocessing(): Promise<void> {
  const { width, height, size } = plan.frame;
  const frame = testCard(width, height);
  using pixels = Tensor.from(frame.pixels, { device, dtype: "uint8", shape: [height, width, 3] });
  const run = () => {
    const planes = Tensor.empty([3, size, size], { device });
    stream.launch(resizeAndNormalise, [size, size], { pixels, planes });
    return planes;
  };
  await measure("preprocess", () => run().dispose());
  using planes = run();
  checkResult(frame, size, await planes.read());
}

for (const group of [bandwidth, formulas, overheads, graphs, preprocessing]) await group();
if (device.info.memoryKinds.includes("pinned")) await transfers();
await device.close();
console.log(JSON.stringify({ device: device.info.description, seconds }));
