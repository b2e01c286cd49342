import { type Device, Tensor } from "@halyard/core";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { expectBytes, keepBusy, MIB, multiplyAdd, ramp, repeated, sleep, staysPending } from "../../harness/probes.ts";

/** The two devices may be of different platforms, so each takes each role. */
function bothWays(body: (t: CaseContext, from: Device, to: Device) => Promise<void>) {
  return async (t: CaseContext) => {
    const second = await t.second();
    await body(t, t.device, second);
    await body(t, second, t.device);
  };
}

export const twoDeviceCases = topic("two devices", {
  "a copy takes any bytes, on a stream of either device": bothWays(async (t, from, to) => {
    for (const stream of [from.stream, to.stream]) {
      for (const length of [0, 1, 6, 4096, MIB + 1]) {
        const [data, expected] = [t.random.bytes(length + 3), t.random.bytes(length + 2)];
        using source = t.buffer(data, from);
        using destination = t.buffer(expected, to);
        stream.copy(source.subBuffer(3), destination.subBuffer(1, length));
        expected.set(data.subarray(3), 1);
        await expectBytes(destination, expected, `the destination of ${length} bytes`);
      }
    }
  }),

  "a copy is ordered against the work of both": bothWays(async (t, from, to) => {
    for (const stream of [t.stream(from), t.stream(to)]) {
      const [source, destination, old] = [t.buffer(64, from), t.buffer(repeated(9, 64), to), t.buffer(64, to)];
      keepBusy(from.stream);
      from.stream.fill(source, 1);
      to.stream.enqueue(() => sleep(5));
      to.stream.copy(destination, old);
      stream.copy(source, destination);
      t.stream(from).fill(source, 2);
      t.stream(to).fill(destination.subBuffer(63), 3);
      source.dispose();
      await expectBytes(destination, [...repeated(1, 63), 3], "the destination");
      await expectBytes(old, 9, "the earlier copy of the destination");
    }
  }),

  "a stream is done only when its copy has arrived": bothWays(async (t, from, to) => {
    const [stream, destination] = [t.stream(from), t.buffer(64, to)];
    const release = t.hold(to.stream);
    to.stream.fill(destination, 0);
    stream.copy(t.buffer(ramp(64), from), destination);
    const done = stream.synchronize();
    await staysPending(done, "the copying stream");
    release();
    await done;
    await expectBytes(destination, ramp(64));
  }),

  "a copy does not wait for a held stream that shares nothing with it": bothWays(async (t, from, to) => {
    const [source, destination] = [t.buffer(ramp(64), from), t.buffer(64, to)];
    await Promise.all([from.synchronize(), to.synchronize()]);
    const releases = [t.hold(from.stream), t.hold(to.stream)];
    t.stream(from).copy(source, destination);
    equal(await t.stream(to).read(destination), ramp(64), "the destination");
    for (const release of releases) release();
  }),

  "a blocked copy does not hold an unrelated one": bothWays(async (t, from, to) => {
    const [blocked, free] = [t.buffer(64, to), t.buffer(64, to)];
    await to.synchronize();
    const held = t.stream(to);
    const release = t.hold(held);
    held.fill(blocked, 0);
    t.stream(from).copy(t.buffer(ramp(64), from), blocked);
    t.stream(from).copy(t.buffer(ramp(64), from), free);
    await expectBytes(free, ramp(64), "the unrelated destination");
    release();
    await expectBytes(blocked, ramp(64), "the blocked destination");
  }),

  "a stream waits for the other device's event": bothWays(async (t, from, to) => {
    const [first, second] = [t.stream(from), t.stream(to)];
    const into = new Uint8Array(64);
    const release = t.hold(first);
    keepBusy(first);
    const read = first.read(t.buffer(ramp(64), from), into);
    using event = first.record();
    second.waitFor(event);
    const done = second.synchronize();
    await staysPending(done, "the waiting stream");
    release();
    await done;
    equal(into, ramp(64), "what the first stream read");
    await read;
  }),

  "a tensor moves with its values, whatever its strides": bothWays(async (_, from, to) => {
    using tensor = Tensor.from(Int16Array.of(1, -2, 3, -4, 5, -6), { device: from, dtype: "int16", shape: [2, 3] });
    using moved = tensor.permute([1, 0]).to(to);
    check(moved.device === to && moved.isContiguous, "the result is contiguous, on the other device");
    tensor.slice(1, 0, 3, 2).copyFrom(moved.slice(0, 0, 3, 2).slice(1, 1).broadcastTo([2, 2]));
    equal(await moved.read(), [1, -4, -2, 5, 3, -6], "the moved tensor");
    equal(await tensor.read(), [-4, -2, -4, -6, 5, -6], "the tensor after a strided copy back");
  }),

  async "closing a device waits for the other's copies from it and to it"(t) {
    const device = await t.open();
    const [stream, near] = [t.stream(), t.buffer(64)];
    const far = t.buffer(ramp(64), device);
    const release = t.hold(stream);
    stream.copy(far, near);
    stream.copy(near, far);
    const closing = device.close();
    await sleep(10);
    release();
    await Promise.all([closing, expectBytes(near, ramp(64))]);
  },

  async "a stream still gets past the event of a device that has closed"(t) {
    const device = await t.open();
    const stream = t.stream();
    keepBusy(device.stream);
    const release = t.hold(stream);
    stream.waitFor(device.stream.record());
    await device.close();
    release();
    await stream.synchronize();
  },

  async "only copies take another device's memory"(t) {
    const second = await t.second();
    const { stream } = t.device;
    const foreign = t.buffer(ramp(8), second);
    throwsCode("INVALID_ARGUMENT", () => stream.write(foreign, new Uint8Array(8)));
    throwsCode("INVALID_ARGUMENT", () => stream.fill(foreign, 0));
    throwsCode("INVALID_ARGUMENT", () => t.device.allocate(8, { stream: second.stream }));
    throwsCode("INVALID_ARGUMENT", () => t.device.allocate(8, { allocator: second.allocator }));
    const launch = () => stream.launch(multiplyAdd, [2], { a: 1, x: foreign, y: t.buffer(8) });
    throwsCode(["INVALID_ARGUMENT", "UNSUPPORTED"], launch);
    await rejectsCode("INVALID_ARGUMENT", stream.read(foreign));
    await expectBytes(foreign, ramp(8));
  },
});
