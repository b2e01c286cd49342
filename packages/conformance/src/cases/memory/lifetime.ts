import { type DeviceBuffer, Tensor } from "@halyard/core";
import { equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, keepBusy, ramp, repeated, sleep } from "../../harness/probes.ts";

export const lifetimeCases = topic("lifetime", {
  async "a buffer disposed with a read pending is still read"(t) {
    const buffer = t.buffer(ramp(200));
    keepBusy(t.device.stream);
    const read = t.device.stream.read(buffer);
    buffer.dispose();
    t.device.stream.fill(t.buffer(200), 0xee);
    equal(await read, ramp(200), "the read");
  },

  async "a held stream sees a disposed buffer's old data"(t) {
    const [own, first, second] = [t.device.stream, t.stream(), t.stream()];
    const pairs = [[first, second] as const, [own, first] as const, [first, own] as const];
    for (const [held, other] of pairs) {
      const [source, copy] = [t.buffer(repeated(1, 4096)), t.buffer(4096)];
      await t.device.synchronize();
      const release = t.hold(held);
      held.copy(source, copy);
      source.dispose();
      const successors = [undefined, held, other].map((stream) => t.own(t.device.allocate(4096, { stream })));
      for (const successor of successors) other.fill(successor, 2);
      await sleep(5);
      release();
      await expectBytes(copy, 1, "the copy");
      for (const successor of successors) await expectBytes(successor, 2, "a later buffer");
    }
  },

  async "a disposed buffer's pending write does not land in its successor"(t) {
    const [held, other] = [t.stream(), t.stream()];
    const old = t.buffer(4096);
    const release = t.hold(held);
    held.fill(old, 1);
    old.dispose();
    const successor = t.own(t.device.allocate(4096, { stream: held }));
    const mapped = successor.map("write");
    await sleep(5);
    release();
    {
      using mapping = await mapped;
      mapping.bytes.fill(2);
    }
    await held.synchronize();
    equal(await other.read(successor), repeated(2, 4096), "the successor");
  },

  async "a block that two streams read rests until both are done"(t) {
    const source = t.buffer(repeated(1, 4096));
    const readers = [t.stream(), t.stream()].map((stream) => {
      const [release, copy] = [t.hold(stream), t.buffer(4096)];
      stream.copy(source, copy);
      return { stream, release, copy };
    });
    source.dispose();
    for (const { stream, release } of readers) {
      release();
      await stream.synchronize();
      stream.fill(t.own(t.device.allocate(4096, { stream })), 2);
    }
    for (const { copy } of readers) await expectBytes(copy, 1, "a copy");
  },

  async "a second dispose is harmless, and any later use is DISPOSED"(t) {
    const { stream } = t.device;
    const [buffer, other] = [t.buffer(8), t.buffer(8)];
    buffer.dispose();
    const successor = t.buffer(ramp(8));
    buffer.dispose();
    stream.fill(t.buffer(8), 0xee);
    throwsCode("DISPOSED", () => stream.write(buffer, ramp(8)));
    throwsCode("DISPOSED", () => stream.fill(buffer, 0));
    throwsCode("DISPOSED", () => stream.copy(buffer, other));
    throwsCode("DISPOSED", () => stream.copy(other, buffer));
    throwsCode("DISPOSED", () => stream.external(() => {}, { reads: [buffer] }));
    throwsCode("DISPOSED", () => buffer.subBuffer(0, 4));
    throwsCode("DISPOSED", () => buffer.native);
    await rejectsCode("DISPOSED", stream.read(buffer));
    await rejectsCode("DISPOSED", buffer.map("read"));
    await expectBytes(successor, ramp(8), "the buffer that took its place");
  },

  async "a view needs no disposal, and ends with its owner"(t) {
    const owner = t.buffer(ramp(16));
    const [view, empty] = [owner.subBuffer(4).subBuffer(4, 4), owner.subBuffer(0, 0)];
    const tensor = Tensor.fromBuffer(view, { dtype: "uint8", shape: [2, 2] });
    view.dispose();
    tensor.dispose();
    tensor.buffer.dispose();
    await expectBytes(view, [8, 9, 10, 11]);
    equal(await tensor.read(), [8, 9, 10, 11], "the tensor");
    owner.dispose();
    t.buffer(16);
    throwsCode("DISPOSED", () => t.device.stream.fill(view, 0));
    throwsCode("DISPOSED", () => t.device.stream.fill(empty, 0));
    await rejectsCode("DISPOSED", tensor.read());
  },

  async "a disposed stream finishes its work, and takes no more"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(64)];
    const release = t.hold(stream);
    stream.fill(buffer, 4);
    const [read, event] = [stream.read(buffer), t.own(stream.record())];
    stream.dispose();
    stream.dispose();
    throwsCode("DISPOSED", () => stream.fill(buffer, 5));
    throwsCode("DISPOSED", () => stream.record());
    const later = expectBytes(buffer, 4);
    release();
    await Promise.all([later, event.synchronize()]);
    equal(await read, repeated(4, 64), "the read");
  },

  async "interleaved async functions with `using` each free only their own"({ device }) {
    const made: DeviceBuffer[] = [];
    const work = async (byte: number, fails: boolean) => {
      using buffer = device.allocate(256);
      made.push(buffer);
      device.stream.fill(buffer, byte);
      await sleep(0);
      if (fails) throw new RangeError("a planned failure");
      await sleep(5);
      equal(device.memoryStats().liveAllocations, 1, "liveAllocations once the other has thrown");
      await expectBytes(buffer, byte);
    };
    const [thrown] = await Promise.all([work(1, true).catch((error) => error), work(2, false)]);
    equal(thrown instanceof RangeError, true, "whether the function's own error came out");
    for (const buffer of made) throwsCode("DISPOSED", () => device.stream.fill(buffer, 0));
  },
});
