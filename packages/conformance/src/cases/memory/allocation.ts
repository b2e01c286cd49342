import { type Device, HalyardError, type MemoryKind, Tensor } from "@halyard/core";
import type { Allocator, Block } from "@halyard/core/plugin";
import { check, equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { bytesOf, expectBytes, expectWorking, multiplyAdd, ramp, sleep } from "../../harness/probes.ts";

/** A user's allocator, whose blocks start some way into the upstream's: a backend must add that offset. */
class InsetAllocator implements Allocator {
  readonly name = "inset";
  readonly live = new Map<Block, Block>();
  readonly #upstream: Allocator;

  constructor(upstream: Allocator) {
    this.#upstream = upstream;
  }

  allocate(byteLength: number, alignment: number): Block {
    const outer = this.#upstream.allocate(byteLength + alignment, alignment);
    const block = { handle: outer.handle, byteOffset: outer.byteOffset + alignment, byteLength };
    this.live.set(block, outer);
    return block;
  }

  deallocate(block: Block): void {
    const outer = this.live.get(block);
    if (outer !== undefined) this.#upstream.deallocate(outer);
    this.live.delete(block);
  }

  owns(block: Block): boolean {
    return this.live.has(block);
  }

  trim(): void {
    this.#upstream.trim();
  }
}

function usage(device: Device): number[] {
  const { usedBytes, liveAllocations } = device.memoryStats();
  return [usedBytes, liveAllocations];
}

async function exercise(t: CaseContext, memory: MemoryKind): Promise<void> {
  const { device } = t;
  const { stream } = device;
  const buffer = t.own(device.allocate(64, { memory }));
  equal([buffer.memory, buffer.subBuffer(1).memory], [memory, memory], "memory");
  check(memory === "device" || buffer.hostVisible, `${memory} memory is visible to the host`);
  stream.write(buffer, ramp(64));
  const plain = t.buffer(64);
  stream.copy(buffer, plain);
  stream.fill(buffer, 0);
  stream.copy(plain.subBuffer(3, 8), buffer.subBuffer(1, 8));
  await expectBytes(buffer.subBuffer(0, 10), [0, 3, 4, 5, 6, 7, 8, 9, 10, 0]);
  {
    using mapping = await buffer.subBuffer(0, 8).map("write");
    mapping.bytes.set(bytesOf(Uint32Array.of(10, 20)));
  }
  const launches = device.info.kernelDTypes.length > 0;
  if (launches) stream.launch(multiplyAdd, [1], { a: 2, x: buffer.subBuffer(0, 4), y: buffer.subBuffer(4, 4) });
  using mapping = await buffer.subBuffer(0, 8).map("read");
  equal(mapping.bytes, bytesOf(Uint32Array.of(10, launches ? 50 : 20)), "the mapping");
}

export const allocationCases = topic("allocation", {
  "device memory takes every command": (t) => exercise(t, "device"),
  "pinned memory takes every command": { needs: ["memory:pinned"], run: (t) => exercise(t, "pinned") },
  "managed memory takes every command": { needs: ["memory:managed"], run: (t) => exercise(t, "managed") },

  "a memory kind is the one asked for, or UNSUPPORTED"({ device }) {
    for (const memory of ["device", "pinned", "managed", "device"] as const) {
      if (device.info.memoryKinds.includes(memory)) {
        using buffer = device.allocate(256, { memory });
        equal(buffer.memory, memory, "memory");
      } else {
        throwsCode("UNSUPPORTED", () => device.allocate(256, { memory }), memory);
      }
    }
  },

  async "live buffers never overlap"(t) {
    const contents = Array.from({ length: 60 }, () => t.random.bytes(t.random.integer(1, 3000)));
    const buffers = contents.map((data) => ({ data, buffer: t.buffer(data) }));
    for (const { buffer } of buffers.splice(0, 30)) buffer.dispose();
    for (const data of t.random.shuffled(contents)) buffers.push({ data, buffer: t.buffer(data) });
    await Promise.all(buffers.map(({ buffer, data }) => expectBytes(buffer, data)));
  },

  async "alignment is honoured"(t) {
    for (const alignment of [1, 8, 64, 512, 4096, 65_536]) {
      for (const byteLength of [1, 100]) {
        t.device.allocate(byteLength).dispose();
        const { handle, byteOffset } = t.own(t.device.allocate(byteLength, { alignment })).native;
        // Any other handle is opaque, and its start counts as aligned.
        const start = ArrayBuffer.isView(handle) ? handle.byteOffset : 0;
        equal((start + byteOffset) % alignment, 0, `the offset modulo ${alignment}`);
      }
    }
  },

  async "memoryStats counts owners, not views"(t) {
    const device = await t.open();
    const buffer = device.allocate(1000);
    const tensor = Tensor.empty([2, 3], { device });
    buffer.subBuffer(10).dispose();
    tensor.reshape([6]).dispose();
    equal(usage(device), [1024, 2], "[usedBytes, liveAllocations]");
    check(device.memoryStats().reservedBytes >= 1024, "reservedBytes covers usedBytes");
    device.stream.fill(buffer, 0);
    buffer.dispose();
    equal(usage(device), [24, 1], "[usedBytes, liveAllocations] right after a dispose");
    equal(device.memoryStats().peakUsedBytes, 1024, "peakUsedBytes");
  },

  async "a device takes the user's allocator, and close returns every block"(t) {
    let inset: InsetAllocator | undefined;
    const device = await t.open({ allocator: (upstream) => (inset = new InsetAllocator(upstream)) });
    await expectWorking(device);
    const buffer = t.buffer(ramp(100), device);
    check(inset !== undefined && inset.live.size > 0, "the buffer came from the allocator");
    check(buffer.allocator === device.allocator, "buffer.allocator is the device's");
    await expectBytes(buffer.subBuffer(97), [97, 98, 99]);
    await device.close();
    equal(inset.live.size, 0, "the number of blocks still out");
  },

  async "a buffer's own allocator gets its block back only after the last use"(t) {
    const allocator = new InsetAllocator(t.device.allocator);
    const [stream, copy] = [t.stream(), t.buffer(100)];
    const buffer = t.device.allocate(100, { allocator });
    check(buffer.allocator === allocator, "buffer.allocator is the one given");
    const release = t.hold(stream);
    stream.write(buffer, ramp(100));
    stream.copy(buffer, copy);
    buffer.dispose();
    t.device.trim();
    await sleep(5);
    equal(allocator.live.size, 1, "the number of blocks out while work is pending");
    release();
    await expectBytes(copy, ramp(100));
    await t.device.synchronize();
    t.device.trim();
    equal(allocator.live.size, 0, "the number of blocks still out");
  },

  async "an allocator's refusal reaches the caller and changes nothing"({ device }) {
    const allocator = new InsetAllocator(device.allocator);
    allocator.allocate = () => {
      throw new HalyardError("OUT_OF_MEMORY", "a planned refusal");
    };
    throwsCode("OUT_OF_MEMORY", () => device.allocate(8, { allocator }));
    equal(usage(device), [0, 0], "[usedBytes, liveAllocations]");
    await expectWorking(device);
  },
});
