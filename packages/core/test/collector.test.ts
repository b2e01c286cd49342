import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Tensor } from "@halyard/core";
import { kernel, output } from "@halyard/core/kernel";
import { expect, test, vi } from "vitest";
import { openDouble } from "./doubles/backend.ts";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");
const afterCollection = (read) =>
  expect.poll(
    () => {
      gc();
      return read();
    },
    { timeout: 20_000, interval: 10 },
  );

test("the collector frees a forgotten owner, but not while a view or a mapping reaches it", async () => {
  await using device = await openDouble();
  const kept = { view: Tensor.from([1, 2], { device }).slice(0, 1), mapping: await device.allocate(32).map("write") };
  device.allocate(100);
  await afterCollection(() => device.memoryStats().usedBytes).toBe(8 + 32);
  expect(await kept.view.toArray()).toEqual([2]);
  kept.mapping.unmap();
  kept.view = kept.mapping = undefined;
  await afterCollection(() => device.memoryStats().usedBytes).toBe(0);
});

test("a disposed owner that is collected leaves the next user of its block alone", async () => {
  await using device = await openDouble();
  device.allocate(64).dispose();
  using next = device.allocate(64);
  device.allocate(1);
  await afterCollection(() => device.memoryStats().usedBytes).toBe(next.byteLength);
});

test("with trackLeaks it warns, and names the allocating line", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  await using device = await openDouble({}, { trackLeaks: true });
  function forgetful() {
    Tensor.zeros([3], { device, label: "logits" });
  }
  forgetful();
  await afterCollection(() => warn.mock.calls.length).toBe(1);
  expect(warn.mock.calls[0][0]).toMatch(/12 bytes \("logits"\).*\n\s+at forgetful .*collector\.test\.ts/);
  warn.mockRestore();
});

test("forgotten streams, events and kernels give back their backend objects", async () => {
  await using device = await openDouble();
  using y = Tensor.empty([1], { device });
  const { live } = device.native;
  const baseline = live.size;
  (() => {
    const stream = device.createStream();
    stream.launch(
      kernel({ y: output("float32") }, ({ y }, [i]) => y.set(i, 7)),
      [1],
      { y },
    );
    stream.record();
  })();
  expect(live.size).toBe(baseline + 3);
  await afterCollection(() => live.size).toBe(baseline);
  expect(await y.toArray()).toEqual([7]);
  expect(device.native.breaches).toEqual([]);
});
