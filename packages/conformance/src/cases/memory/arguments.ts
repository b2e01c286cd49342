import { equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, expectWorking, ramp } from "../../harness/probes.ts";

const BAD_SIZES = [-1, 1.5, Number.NaN, Infinity, 2 ** 53, "8", 8n, null] as number[];

export const argumentCases = topic("arguments", {
  async "a size that is no whole number is INVALID_ARGUMENT"(t) {
    const buffer = t.buffer(16);
    for (const size of BAD_SIZES) {
      throwsCode("INVALID_ARGUMENT", () => t.device.allocate(size), String(size));
      throwsCode("INVALID_ARGUMENT", () => buffer.subBuffer(size), String(size));
      throwsCode("INVALID_ARGUMENT", () => buffer.subBuffer(0, size), String(size));
    }
    await expectWorking(t.device);
  },

  async "a huge length never wraps"({ device }) {
    for (const byteLength of [2 ** 40, 2 ** 40 + 16, Number.MAX_SAFE_INTEGER]) {
      throwsCode(["LIMIT_EXCEEDED", "OUT_OF_MEMORY"], () => device.allocate(byteLength), byteLength);
    }
    const { maxBufferBytes } = device.info.limits;
    throwsCode("LIMIT_EXCEEDED", () => device.allocate(maxBufferBytes + 1), maxBufferBytes, maxBufferBytes + 1);
    await expectWorking(device);
  },

  async "a sub-buffer is checked against its parent's bounds"(t) {
    const view = t.buffer(ramp(64)).subBuffer(0, 16);
    throwsCode("OUT_OF_RANGE", () => view.subBuffer(8, 16), 24, 16);
    throwsCode("OUT_OF_RANGE", () => view.subBuffer(17));
    throwsCode("OUT_OF_RANGE", () => view.subBuffer(2 ** 32, 1));
    equal(view.subBuffer(16).byteLength, 0, "the length of a view at the very end");
    await expectBytes(view.subBuffer(5).subBuffer(7, 2), [12, 13]);
  },

  async "a refused command changes nothing"(t) {
    const { stream } = t.device;
    const [buffer, longer] = [t.buffer(ramp(6)), t.buffer(7)];
    throwsCode("OUT_OF_RANGE", () => stream.write(buffer, new Uint8Array(7)), 6, 7);
    throwsCode("INVALID_ARGUMENT", () => stream.write(buffer, [9, 9] as never));
    throwsCode("INVALID_ARGUMENT", () => stream.copy(longer, buffer), 6, 7);
    throwsCode("INVALID_ARGUMENT", () => stream.fill(buffer, new Uint32Array(1)), 4, 6);
    throwsCode("INVALID_ARGUMENT", () => stream.fill(buffer, new Uint8Array(3)), 3);
    throwsCode("INVALID_ARGUMENT", () => stream.fill(buffer, new Uint8Array(0)));
    for (const byte of [256, -1, 0.5]) throwsCode("INVALID_ARGUMENT", () => stream.fill(buffer, byte), byte);
    await rejectsCode("INVALID_ARGUMENT", stream.read(buffer, new Uint8Array(7)), 6, 7);
    await rejectsCode("INVALID_ARGUMENT", buffer.map("append" as never), "append");
    await expectBytes(buffer, ramp(6));
  },

  "an alignment must be a power of two"({ device }) {
    for (const alignment of [0, 3, 48, -8, 0.5]) {
      throwsCode("INVALID_ARGUMENT", () => device.allocate(8, { alignment }), alignment);
    }
  },
});
