import { type Device, type Stream, Tensor } from "@halyard/core";
import { check, equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { expectBytes, expectWorking, KIB, MIB, multiplyAdd } from "../../harness/probes.ts";

function reserved(device: Device): number {
  return device.memoryStats().reservedBytes;
}

/** The shared device, with nothing in its cache. */
async function emptied({ device }: CaseContext): Promise<Device> {
  await device.synchronize();
  device.trim();
  equal(reserved(device), 0, "reservedBytes after trim()");
  return device;
}

/** Runs `round` many times with no await. The stream is held, so no block can come back by finishing. */
function expectConstantMemory(t: CaseContext, stream: Stream, round: (index: number) => void): void {
  const release = t.hold(stream);
  for (let index = 0; index < 10; index++) round(index);
  const warm = reserved(stream.device);
  for (let index = 10; index < 100; index++) round(index);
  equal(reserved(stream.device), warm, "reservedBytes after 90 more rounds");
  release();
}

export const reuseCases = topic("reuse", {
  async "a loop that allocates, copies and disposes runs in constant memory"(t) {
    for (const stream of [t.device.stream, t.stream()]) {
      const results = t.buffer(100);
      await t.device.synchronize();
      expectConstantMemory(t, stream, (index) => {
        using small = t.device.allocate(1000 + (index % 3) * 5000, { stream });
        using large = t.device.allocate(64 * KIB, { stream });
        stream.fill(large, index);
        stream.copy(large.subBuffer(0, small.byteLength), small);
        stream.copy(small.subBuffer(999, 1), results.subBuffer(index, 1));
      });
      await expectBytes(results, [...Array(100).keys()]);
    }
  },

  "a loop that allocates, launches and disposes runs in constant memory": {
    needs: ["kernels"],
    async run(t) {
      const { device } = t;
      using y = Tensor.zeros([256], { device, dtype: "uint32" });
      expectConstantMemory(t, device.stream, (index) => {
        using x = Tensor.empty([256], { device, dtype: "uint32" }).fill(index);
        device.stream.launch(multiplyAdd, [256], { a: 1, x, y });
      });
      equal(await y.read(), Array(256).fill(4950), "the sums");
    },
  },

  async "a loop that makes an image and an aligned buffer each round runs in constant memory"(t) {
    const { device } = t;
    const results = t.buffer(400);
    expectConstantMemory(t, device.stream, (index) => {
      using image = device.createImage({ width: 16, height: 4, format: "rgba8unorm" });
      using aligned = device.allocate(256, { alignment: 4096 });
      device.stream.fill(aligned, index);
      device.stream.copyImage(aligned, image);
      const region = { x: 15, y: 3, width: 1, height: 1 };
      device.stream.copyImage(image, results.subBuffer(4 * index, 4), { region });
    });
    await expectBytes(
      results,
      Array.from({ length: 400 }, (_, index) => index >> 2),
    );
  },

  async "a loop of overlapping copies runs in constant memory"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(4096)];
    expectConstantMemory(t, stream, () => stream.copy(buffer.subBuffer(0, 4000), buffer.subBuffer(96)));
  },

  async "the cache is dropped before OUT_OF_MEMORY"(t) {
    const device = await t.open({ memoryLimit: MIB });
    device.allocate(512 * KIB).dispose();
    using larger = device.allocate(768 * KIB);
    device.stream.fill(larger, 3);
    await expectBytes(larger.subBuffer(768 * KIB - 4), 3);
    check(reserved(device) <= MIB, `reservedBytes, ${reserved(device)}, is within the limit`);
  },

  async "the whole of memoryLimit can be used"(t) {
    const memoryLimit = 1_000_448;
    const device = await t.open({ memoryLimit });
    using _whole = device.allocate(memoryLimit);
    equal(reserved(device), memoryLimit, "reservedBytes");
  },

  async "a request past the limit names the bytes asked for and used"(t) {
    const device = await t.open({ memoryLimit: MIB });
    using _used = device.allocate(256 * KIB);
    throwsCode("OUT_OF_MEMORY", () => device.allocate(900_001), 900_001, 256 * KIB, "cached");
    equal(device.memoryStats().liveAllocations, 1, "liveAllocations");
    await expectWorking(device);
  },

  async "the cache does not grow with short-lived streams"(t) {
    const device = await emptied(t);
    for (let round = 0; round < 50; round++) {
      using stream = device.createStream();
      {
        using buffer = device.allocate(64 * KIB, { stream });
        stream.fill(buffer, round);
      }
      await stream.synchronize();
    }
    check(reserved(device) <= 4 * 64 * KIB, `50 streams leave a few blocks, not ${reserved(device)} bytes`);
  },

  async "a small request does not pin a huge block"(t) {
    const device = await emptied(t);
    device.allocate(16 * MIB).dispose();
    t.buffer(100);
    device.trim();
    check(reserved(device) <= 2 * MIB, `100 bytes do not keep ${reserved(device)} reserved`);
  },

  async "10,000 sizes keep reservedBytes bounded, and trim returns it all"(t) {
    const device = await emptied(t);
    let peak = 0;
    for (let round = 0; round < 10_000; round++) {
      device.allocate(1 + round * 53).dispose();
      peak = Math.max(peak, reserved(device));
    }
    check(peak <= 32 * MIB, `buffers of up to 530 kB, one at a time, do not reserve ${peak} bytes`);
    await emptied(t);
  },

  async "trim leaves blocks that are still in use"(t) {
    const [source, copy] = [t.buffer(4096), t.buffer(4096)];
    const release = t.hold(t.device.stream);
    t.device.stream.fill(source, 6);
    t.device.stream.copy(source, copy);
    source.dispose();
    t.device.trim();
    release();
    await expectBytes(copy, 6);
    copy.dispose();
    await emptied(t);
  },

  async "Tensor.zeros clears a reused block"({ device }) {
    for (const byteLength of [3, 4096]) {
      const dirty = device.allocate(byteLength);
      device.stream.fill(dirty, 0xab);
      dirty.dispose();
      using zeros = Tensor.zeros([byteLength], { device, dtype: "uint8" });
      await expectBytes(zeros.buffer, 0);
    }
  },
});
