// Hosts that lack something, and programs that have very many of something.

import { Tensor } from "@halyard/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDouble } from "./doubles/backend.ts";

test("with no MessageChannel, as in Jest's jsdom, a long queue of reads settles", async () => {
  vi.stubGlobal("MessageChannel", undefined);
  onTestFinished(() => vi.unstubAllGlobals());
  const device = await openDouble({ delay: undefined });
  const x = Tensor.from([7], { device });
  device.stream.enqueue(() => new Promise((resolve) => setTimeout(resolve)));
  const reads = await Promise.all(Array.from({ length: 20_000 }, () => x.read()));
  expect(new Set(reads.map(([value]) => value))).toEqual(new Set([7]));
  await device.close();
});

test("many streams that read one pending tensor all get its value", async () => {
  const device = await openDouble({ delay: undefined });
  const x = Tensor.zeros([1], { device });
  device.stream.enqueue(() => new Promise((resolve) => setTimeout(resolve)));
  x.fill(7);
  const reads = await Promise.all(Array.from({ length: 5000 }, () => x.read({ stream: device.createStream() })));
  expect(new Set(reads.map(([value]) => value))).toEqual(new Set([7]));
  await device.close();
});

test("where rounding has used the memory up, the refusal says so", async () => {
  const device = await openDouble(undefined, { memoryLimit: 2 ** 20 });
  const fill = () => Array.from({ length: 20 }, () => device.allocate(2 ** 16 + 1));
  expect(fill).toThrow(/\d+ are lost to rounding sizes up and none are cached/);
  await device.close();
});
