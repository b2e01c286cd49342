// What core asks of a backend, counted on a test double. The results themselves are the conformance kit's business.

import { MirroredBuffer, ResizableBuffer, ResizableImage, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { poolAllocator } from "@halyard/core/plugin";
import { describe, expect, test } from "vitest";
import { openDouble } from "./doubles/backend.ts";

const increment = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
const int32 = (device, more?) => Tensor.zeros([4], { device, dtype: "int32", ...more });

function hold(stream) {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  stream.enqueue(() => held);
  return release;
}

describe("backend events", () => {
  test("a burst on one stream takes one, and a synchronous backend none", async () => {
    for (const [options, records] of [
      [{}, 1],
      [{ promises: true }, undefined],
      [{ delay: undefined }, undefined],
    ]) {
      await using device = await openDouble(options);
      const x = int32(device);
      for (let step = 0; step < 50; step++) device.stream.launch(increment, [4], { x, y: x });
      expect(await x.read()).toEqual(Int32Array.of(50, 50, 50, 50));
      expect([device.native.calls.record, device.native.calls.compile]).toEqual([records, 1]);
    }
  });

  test("many reads of what another stream wrote wait for it once, on the device", async () => {
    await using device = await openDouble();
    const stream = device.createStream();
    const [x, y] = [int32(device), int32(device, { stream })];
    for (let step = 0; step < 20; step++) stream.launch(increment, [4], { x, y });
    expect([device.native.calls.waitFor, device.native.calls.launch]).toEqual([1, 20]);
  });

  test("a chain through 5,000 streams does not overflow the stack", async () => {
    await using device = await openDouble({ delay: undefined });
    const x = int32(device);
    const release = hold(device.stream);
    x.fill(1);
    for (let step = 0; step < 5000; step++) {
      using stream = device.createStream();
      stream.launch(increment, [1], { x, y: x });
    }
    release();
    expect((await x.read())[0]).toBe(5001);
  });
});

test.each([
  ["a read", (x) => x.read()],
  ["an event", (x) => x.device.stream.record().synchronize()],
])("a loop that awaits %s, which is done at once, lets timers run", async (_, wait) => {
  await using device = await openDouble({ delay: undefined });
  const x = int32(device);
  let fired = false;
  setTimeout(() => {
    fired = true;
  }, 5);
  for (let turn = 0; turn < 200_000 && !fired; turn++) await wait(x);
  expect(fired).toBe(true);
});

test("prepare compiles what the first launch then uses", async () => {
  await using device = await openDouble({ asyncCompile: true });
  await device.prepare(increment);
  device.stream.launch(increment, [4], { x: int32(device), y: int32(device) });
  expect([device.native.calls.compile, device.native.calls.launch]).toEqual([1, 1]);
});

describe("reuse without waiting", () => {
  test.each([true, false])("a loop on its own stream takes two blocks (stream named: %s)", async (named) => {
    await using device = await openDouble({ delay: () => 0 });
    const stream = device.createStream();
    let x = int32(device, { stream });
    for (let step = 0; step < 200; step++) {
      const y = Tensor.empty([4], { device, dtype: "int32", stream: named ? stream : undefined });
      stream.launch(increment, [4], { x, y });
      x.dispose();
      x = y;
    }
    expect(device.native.calls.allocate).toBe(2);
    expect((await x.read())[0]).toBe(200);
  });

  test.each([
    [
      "an aligned buffer",
      (device) => device.allocate(1000, { alignment: 4096 }),
      (buffer) => buffer.device.stream.fill(buffer, 1),
    ],
    [
      "a native image",
      (device) => device.createImage({ width: 3, height: 2, format: "r32float" }),
      (image) => image.clear(),
    ],
    [
      "a buffer whose handle is taken",
      (device) => device.allocate(8, { stream: device.stream }),
      (buffer) => buffer.native.handle && buffer.device.stream.external(() => {}, { writes: [buffer] }),
    ],
  ])("so does a loop over %s", async (_, make, use) => {
    await using device = await openDouble({ nativeImages: true });
    const reserved = Array.from({ length: 20 }, () => {
      using made = make(device);
      use(made);
      return device.memoryStats().reservedBytes;
    });
    expect(new Set(reserved).size).toBe(1);
  });

  test("a block that a held stream still uses does not hold up another stream", async () => {
    await using device = await openDouble({ nativeImages: true });
    const release = hold(device.stream);
    int32(device).dispose();
    const stream = device.createStream();
    const fresh = device.allocate(16);
    stream.fill(fresh, 3);
    expect(await stream.read(fresh)).toEqual(new Uint8Array(16).fill(3));
    const description = { width: 1, height: 1, format: "rgba8unorm" };
    {
      using held = device.createImage(description);
      held.clear();
    }
    const image = device.createImage(description);
    image.write(Uint8Array.of(1, 2, 3, 4), { stream });
    expect(await image.read({ stream })).toEqual(Uint8Array.of(1, 2, 3, 4));
    release();
  });

  test("at the memory limit, a larger block with pending work serves a smaller request", async () => {
    await using device = await openDouble({}, { memoryLimit: 4096 });
    Tensor.zeros([1024], { device }).dispose();
    expect(await int32(device).fill(9).read()).toEqual(Int32Array.of(9, 9, 9, 9));
  });

  test("at the memory limit, a stream is refused the block of one that is held up, and not made to wait", async () => {
    await using device = await openDouble({}, { memoryLimit: 4096 });
    const stream = device.createStream();
    const release = hold(stream);
    Tensor.zeros([1024], { device, stream }).dispose();
    expect(() => Tensor.zeros([1024], { device })).toThrow(expect.objectContaining({ code: "OUT_OF_MEMORY" }));
    release();
    await stream.synchronize();
    expect(Tensor.zeros([1024], { device }).size).toBe(1024);
  });

  test("allocators that are made and dropped do not pile up", async () => {
    await using device = await openDouble();
    for (let request = 0; request < 200; request++) {
      device.allocate(8, { allocator: poolAllocator(device.allocator, { segmentBytes: 1024 }) }).dispose();
    }
    expect(device.memoryStats().reservedBytes).toBeLessThanOrEqual(16 * 1024);
  });

  test("memory comes back though nobody awaits the work", async () => {
    await using device = await openDouble({}, { allocator: (upstream) => upstream });
    int32(device).dispose();
    expect(device.memoryStats().reservedBytes).toBe(16);
    await expect.poll(() => device.memoryStats().reservedBytes).toBe(0);
  });
});

test("a mirrored buffer copies only a stale side", async () => {
  await using device = await openDouble();
  using mirrored = new MirroredBuffer(device, 2);
  const transfers = () => [device.native.calls.write ?? 0, device.native.calls.read ?? 0];
  mirrored.onDevice("read");
  expect([...(await mirrored.onHost("read")), ...transfers()]).toEqual([0, 0, 0, 0]);
  (await mirrored.onHost("write")).set([1, 2]);
  mirrored.onDevice("read");
  device.stream.fill(mirrored.onDevice("read-write").subBuffer(1), 9);
  expect(transfers()).toEqual([1, 0]);
  const [first] = await Promise.all([mirrored.onHost("read"), mirrored.onHost("read")]);
  await mirrored.onHost("read-write");
  expect([...first, ...transfers()]).toEqual([1, 9, 1, 1]);
  mirrored.onDevice("write");
  const [, last] = await Promise.all([
    mirrored.onHost("write").then((bytes) => bytes.fill(5)),
    mirrored.onHost("read"),
  ]);
  expect([...last]).toEqual([5, 5]);
  expect(transfers()).toEqual([1, 1]);
});

test("resizable storage allocates only to grow", async () => {
  await using device = await openDouble({ nativeImages: true });
  using buffer = new ResizableBuffer(device);
  using image = new ResizableImage(device, "r32float");
  expect(device.memoryStats().reservedBytes).toBe(0);
  for (let round = 0; round < 3; round++) {
    for (const size of [1000, 5000]) buffer.resize(size);
    image.resize(8, 2);
    image.resize(2, 8);
  }
  expect([device.native.calls.allocate, device.native.calls.createImage]).toEqual([2, 2]);
});

test("closing waits for another device's stream that still uses its memory", async () => {
  const [device, other] = [await openDouble(), await openDouble()];
  const release = hold(other.stream);
  const copy = int32(device).fill(4).to(other);
  const closing = device.close();
  setTimeout(release, 5);
  await closing;
  expect(await copy.read()).toEqual(Int32Array.of(4, 4, 4, 4));
  expect(device.native.breaches).toEqual([]);
});
