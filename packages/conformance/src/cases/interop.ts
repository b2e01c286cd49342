import type { DeviceBuffer } from "@halyard/core";
import { check, equal, throwsCode } from "../harness/assert.ts";
import { topic } from "../harness/case.ts";
import type { CaseContext } from "../harness/context.ts";
import {
  bytesOf,
  eventually,
  expectBytes,
  expectWorking,
  keepBusy,
  multiplyAdd,
  ramp,
  repeated,
  sleep,
} from "../harness/probes.ts";

/** A borrowed twin of one of the device's own buffers: the only native handle that the kit can come by. */
async function borrow(t: CaseContext, buffer: DeviceBuffer, release?: () => void) {
  await t.device.synchronize();
  const { handle, byteOffset } = buffer.native;
  const wrapped = t.own(t.device.wrapBuffer(handle, { byteLength: byteOffset + buffer.byteLength, release }));
  return { wrapped, twin: wrapped.subBuffer(byteOffset, buffer.byteLength) };
}

/** A `release` callback, and the checks of when it is called. */
function releaseCounter() {
  let calls = 0;
  return {
    release: () => void calls++,
    async expectNotYet(): Promise<void> {
      await sleep(5);
      equal(calls, 0, "the number of releases while work is pending");
    },
    async expectOnce(): Promise<void> {
      await eventually(() => calls > 0, "the handle is released");
      await sleep(5);
      equal(calls, 1, "the number of releases");
    },
  };
}

export const interopCases = topic("interop", {
  async "external work gets the native stream, in program order"(t) {
    const [stream, other, buffer] = [t.stream(), t.stream(), t.buffer(8)];
    const log: unknown[] = [];
    const release = t.hold(other);
    other.enqueue(() => void log.push("before"));
    other.fill(buffer, 1);
    stream.external((native) => log.push(native), { reads: [buffer] });
    t.device.stream.fill(buffer, 2);
    t.device.stream.enqueue(() => void log.push("after"));
    await sleep(5);
    release();
    await t.device.synchronize();
    equal(log, ["before", stream.native, "after"], "the order");
  },

  async "external work keeps what it names alive"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(4096)];
    await t.device.synchronize();
    let reservedBytes = 0;
    const submit = () => {
      t.device.trim();
      ({ reservedBytes } = t.device.memoryStats());
    };
    const release = t.hold(stream);
    stream.external(submit, { writes: [buffer] });
    buffer.dispose();
    release();
    await stream.synchronize();
    check(reservedBytes >= 4096, "the block is still reserved when the work is submitted");
  },

  "a sub-buffer's native handle is its owner's, further in"(t) {
    const buffer = t.buffer(64);
    const { handle, byteOffset } = buffer.subBuffer(8).subBuffer(5).native;
    equal([handle, byteOffset], [buffer.native.handle, buffer.native.byteOffset + 13], "[handle, byteOffset]");
  },

  async "a handle that is none is refused, and not released"({ device }) {
    const { release, expectNotYet } = releaseCounter();
    for (const wrap of ["wrapBuffer", "wrapImage", "wrapStream", "wrapEvent"] as const) {
      for (const native of ["a handle", undefined, {}]) {
        throwsCode(["INVALID_ARGUMENT", "UNSUPPORTED"], () => device[wrap](native, { release }));
      }
    }
    await expectNotYet();
    await expectWorking(device);
  },

  "a wrapped buffer is the same memory, and takes every command": {
    needs: ["wrapBuffer"],
    async run(t) {
      const { stream } = t.device;
      const buffer = t.buffer(ramp(32));
      const { twin } = await borrow(t, buffer);
      equal([twin.allocator, t.device.memoryStats().usedBytes], [undefined, 32], "[its allocator, usedBytes]");
      await expectBytes(twin, ramp(32));
      stream.fill(twin.subBuffer(1, 2), 0xaa);
      stream.write(twin.subBuffer(3, 1), Uint8Array.of(0xbb));
      stream.copy(twin.subBuffer(0, 6), twin.subBuffer(2, 6));
      {
        using mapping = await twin.subBuffer(8).map("write");
        mapping.bytes.fill(0xcc);
      }
      await t.device.synchronize();
      await expectBytes(buffer, [0, 0xaa, 0, 0xaa, 0xaa, 0xbb, 4, 5, ...repeated(0xcc, 24)], "the original");
    },
  },

  "a kernel reads and writes a wrapped buffer": {
    needs: ["wrapBuffer", "kernels"],
    async run(t) {
      const buffer = t.buffer(Uint32Array.of(1, 2, 3, 4, 5));
      const { twin } = await borrow(t, buffer);
      t.device.stream.launch(multiplyAdd, [1], { a: 10, x: twin.subBuffer(4, 4), y: twin.subBuffer(8, 8) });
      await t.device.synchronize();
      await expectBytes(buffer, bytesOf(Uint32Array.of(1, 2, 32, 4, 5)), "the original");
    },
  },

  "a wrapped buffer is released once, after its last use, and never freed": {
    needs: ["wrapBuffer"],
    async run(t) {
      const [buffer, counter] = [t.buffer(64), releaseCounter()];
      const { wrapped, twin } = await borrow(t, buffer, counter.release);
      const resume = t.hold(t.device.stream);
      t.device.stream.fill(twin, 7);
      wrapped.dispose();
      wrapped.dispose();
      await counter.expectNotYet();
      resume();
      await counter.expectOnce();
      t.device.trim();
      t.buffer(repeated(0xee, 64));
      await expectBytes(buffer, 7, "the original");
    },
  },

  "close releases what is still wrapped": {
    needs: ["wrapBuffer"],
    async run(t) {
      const [device, counter] = [await t.open(), releaseCounter()];
      device.wrapBuffer(device.allocate(64).native.handle, { byteLength: 64, release: counter.release });
      await device.close();
      await counter.expectOnce();
    },
  },

  "a wrapped image is the same pixels, and outlives its wrapper": {
    needs: ["wrapImage"],
    async run(t) {
      const counter = releaseCounter();
      using image = t.device.createImage({ width: 3, height: 2, format: "rgba8unorm" });
      image.write(ramp(24));
      await t.device.synchronize();
      using wrapped = t.device.wrapImage(image.native, { release: counter.release });
      equal([wrapped.width, wrapped.height, wrapped.format], [3, 2, "rgba8unorm"], "[width, height, format]");
      equal(await wrapped.read(), ramp(24), "the wrapped image");
      wrapped.write(repeated(5, 24));
      wrapped.dispose();
      await counter.expectOnce();
      equal(await image.read(), repeated(5, 24), "the original");
    },
  },

  "a wrapped stream runs ordered work, and outlives its wrapper": {
    needs: ["wrapStream"],
    async run(t) {
      const [stream, buffer, counter] = [t.stream(), t.buffer(ramp(64)), releaseCounter()];
      using wrapped = t.device.wrapStream(stream.native, { release: counter.release });
      const resume = t.hold(wrapped);
      wrapped.fill(buffer.subBuffer(1), 3);
      wrapped.dispose();
      await counter.expectNotYet();
      resume();
      await counter.expectOnce();
      equal(await stream.read(buffer), [0, ...repeated(3, 63)], "a read on the original");
    },
  },

  "a wrapped event completes with the original, and streams can wait for it": {
    needs: ["wrapEvent"],
    async run(t) {
      const [first, second, counter] = [t.stream(), t.stream(), releaseCounter()];
      keepBusy(first);
      using event = first.record();
      using wrapped = t.device.wrapEvent(await event.native, { release: counter.release });
      second.waitFor(wrapped);
      await Promise.all([second.synchronize(), wrapped.synchronize()]);
      check(wrapped.query(), "the wrapped event is complete");
      wrapped.dispose();
      await counter.expectOnce();
      second.waitFor(event);
      await event.synchronize();
    },
  },
});
