import { MirroredBuffer, ResizableBuffer, ScratchArena, Tensor } from "@halyard/core";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, keepBusy, ramp, repeated, sleep } from "../../harness/probes.ts";

const scratchCases = topic("scratch arenas", {
  async "a slice after take(1) serves as float64"(t) {
    const arenas = [new ScratchArena(t.device, 4096), new ScratchArena(t.buffer(4096).subBuffer(3))];
    for (const arena of arenas.map((each) => t.own(each))) {
      const byte = arena.take(1);
      t.device.stream.fill(byte, 7);
      const tensor = Tensor.fromBuffer(arena.take(16), { dtype: "float64", shape: [2] });
      equal(await tensor.write(Float64Array.of(0.1, -2)).read(), [0.1, -2], "the tensor");
      await expectBytes(byte, [7], "the slice before it");
    }
  },

  async "rewind ends every slice and its views, but not their pending work"(t) {
    using arena = new ScratchArena(t.device, 1024);
    const [stream, copy] = [t.stream(), t.buffer(100)];
    const slice = arena.take(100);
    const view = slice.subBuffer(1);
    const release = t.hold(stream);
    stream.fill(slice, 1);
    stream.copy(slice, copy);
    arena.rewind();
    throwsCode("DISPOSED", () => stream.fill(slice, 0));
    await rejectsCode("DISPOSED", stream.read(view));
    const next = arena.take(100);
    t.device.stream.fill(next, 2);
    release();
    await expectBytes(copy, 1, "the copy of the old slice");
    await expectBytes(next, 2, "the new slice");
  },

  async "a take past the end is refused, and reserve grows and rewinds"(t) {
    using arena = new ScratchArena(t.device, 1024);
    const whole = arena.take(arena.capacity);
    throwsCode("OUT_OF_RANGE", () => arena.take(1), arena.capacity);
    arena.reserve(10);
    t.device.stream.fill(whole, 1);
    arena.reserve(5000);
    check(arena.capacity >= 5000, "the capacity has grown");
    throwsCode("DISPOSED", () => t.device.stream.fill(whole, 0));
    const slice = arena.take(5000);
    t.device.stream.fill(slice, 3);
    await expectBytes(slice, 3);
    arena.dispose();
    throwsCode("DISPOSED", () => arena.take(1));
    throwsCode("DISPOSED", () => t.device.stream.fill(slice, 0));
  },

  async "an arena over the caller's buffer neither grows nor frees it"(t) {
    const buffer = t.buffer(repeated(0, 512));
    const arena = new ScratchArena(buffer);
    const slice = arena.take(4);
    t.device.stream.fill(slice, 9);
    throwsCode(["OUT_OF_RANGE", "UNSUPPORTED"], () => arena.reserve(513), 512, 513);
    arena.dispose();
    throwsCode("DISPOSED", () => t.device.stream.fill(slice, 0));
    await expectBytes(buffer.subBuffer(0, 5), [9, 9, 9, 9, 0]);
  },
});

const resizableCases = topic("resizable buffers", {
  async "it allocates at first use, and again only to grow"({ device }) {
    using storage = new ResizableBuffer(device);
    equal([storage.capacity, device.memoryStats().liveAllocations], [0, 0], "[capacity, liveAllocations] before use");
    const large = storage.resize(1000);
    const { handle, byteOffset } = large.native;
    const small = storage.resize(10);
    equal([small.byteLength, small.native.handle, small.native.byteOffset], [10, handle, byteOffset], "the new view");
    throwsCode("DISPOSED", () => device.stream.fill(large, 0));
    const grown = storage.resize(storage.capacity + 1);
    device.stream.fill(grown, 5);
    await expectBytes(grown, 5);
    equal(device.memoryStats().liveAllocations, 1, "liveAllocations");
  },

  "an exact resize shrinks it, and release frees it"({ device }) {
    using storage = new ResizableBuffer(device);
    storage.resize(5000);
    const view = storage.resize(100, { exact: true });
    equal([storage.capacity, device.memoryStats().usedBytes], [100, 100], "[capacity, usedBytes]");
    storage.release();
    equal([storage.capacity, device.memoryStats().usedBytes], [0, 0], "[capacity, usedBytes] after release()");
    throwsCode("DISPOSED", () => device.stream.fill(view, 0));
    equal(storage.resize(8).byteLength, 8, "byteLength");
    storage.dispose();
    throwsCode("DISPOSED", () => storage.resize(8));
  },

  async "it moves to another device, and stays there"(t) {
    const second = await t.second();
    using storage = new ResizableBuffer(t.device);
    t.device.stream.fill(storage.resize(64), 1);
    check(storage.resize(32, { device: second }).device === second, "the view is on the second device");
    equal(t.device.memoryStats().usedBytes, 0, "usedBytes of the first device");
    check(storage.resize(128).device === second, "a later view is on the second device too");
  },

  async "a refused resize loses nothing"({ device }) {
    using storage = new ResizableBuffer(device);
    const view = storage.resize(16);
    device.stream.write(view, ramp(16));
    throwsCode("INVALID_ARGUMENT", () => storage.resize(-1));
    throwsCode(["LIMIT_EXCEEDED", "OUT_OF_MEMORY"], () => storage.resize(2 ** 50));
    await expectBytes(view, ramp(16));
  },
});

const mirroredCases = topic("mirrored buffers", {
  async "each side sees the other's changes"(t) {
    using mirror = new MirroredBuffer(t.device, 33);
    const stream = t.stream();
    (await mirror.onHost("write")).set(ramp(33));
    await expectBytes(mirror.onDevice("read"), ramp(33));
    keepBusy(stream);
    stream.fill(mirror.onDevice("read-write").subBuffer(0, 32), 1);
    const bytes = await mirror.onHost("read-write");
    equal(bytes, [...repeated(1, 32), 32], "the host side");
    bytes[0] = 2;
    await expectBytes(mirror.onDevice("read"), [2, ...repeated(1, 31), 32]);
  },

  async "a change on the host does not reach work that was issued before it"(t) {
    using mirror = new MirroredBuffer(t.device, 64);
    const copy = t.buffer(64);
    (await mirror.onHost("write")).fill(1);
    const release = t.hold(t.device.stream);
    t.device.stream.copy(mirror.onDevice("read"), copy);
    const changed = mirror.onHost("write").then((bytes) => bytes.fill(2));
    await sleep(5);
    release();
    await changed;
    await expectBytes(copy, 1, "the earlier copy");
    await expectBytes(mirror.onDevice("read"), 2);
  },

  async "the device side ends at the next onHost, and both end with dispose"({ device }) {
    const mirror = new MirroredBuffer(device, 8);
    const buffer = mirror.onDevice("write");
    device.stream.fill(buffer, 1);
    await mirror.onHost("read");
    throwsCode("DISPOSED", () => device.stream.fill(buffer, 2));
    mirror.dispose();
    throwsCode("DISPOSED", () => mirror.onDevice("read"));
    await rejectsCode("DISPOSED", mirror.onHost("read"));
  },
});

export const containerCases = [...scratchCases, ...resizableCases, ...mirroredCases];
