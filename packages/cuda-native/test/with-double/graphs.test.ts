import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import "@halyard/cuda-native";
import { afterAll, expect, test } from "vitest";
import { beginCapture, callCount, failNext, liveObjects, STATUS } from "../support/foreign.ts";

const device = await openDevice("cuda");
const { stream } = device;
afterAll(() => device.close());

const next = kernel({ x: input("int64"), y: output("int64") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
const [x, y, z] = [0, 1, 2].map(() => Tensor.zeros([4], { device, dtype: "int64" }));
await device.explain(next, [4], { x, y });

const FIRST = 2n ** 40n + 5n;
const capture = () =>
  stream.capture(() => {
    x.fill(FIRST);
    stream.launch(next, [4], { x, y });
    z.copyFrom(y);
  });

const SYMBOLS = [
  "cuGraphLaunch",
  "cuLaunchKernel",
  "cuGraphAddKernelNode_v2",
  "cuGraphAddMemcpyNode",
  "cuGraphAddMemsetNode",
];

/** Replays three times, and gives the counts of the driver's calls. */
async function replay(graph) {
  z.fill(0n);
  const before = SYMBOLS.map((symbol) => callCount(symbol));
  for (let time = 0; time < 3; time++) stream.replay(graph);
  expect(await z.read()).toEqual(new BigInt64Array(4).fill(FIRST + 1n));
  return SYMBOLS.map((symbol, at) => callCount(symbol) - before[at]);
}

test("a graph is built once, node by node, and each replay is one call", async () => {
  const graph = capture();
  expect(await replay(graph)).toEqual([3, 0, 1, 1, 2]);
  await device.synchronize();
  const live = liveObjects();
  graph.dispose();
  expect(liveObjects()).toBeLessThanOrEqual(live - 2);
});

test("a graph that the driver refuses is replayed command by command", async () => {
  using graph = capture();
  failNext("cuGraphInstantiateWithFlags", STATUS.outOfMemory);
  expect((await replay(graph)).slice(0, 2)).toEqual([0, 3]);
});

test("another library's capture survives ours", async () => {
  const end = beginCapture(device.native);
  using graph = capture();
  expect((await replay(graph))[0]).toBe(3);
  expect(end()).toBe("valid");
});
