import { Tensor } from "@halyard/core";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, keepBusy, MIB, multiplyAdd, ramp, repeated, spoil, staysPending } from "../../harness/probes.ts";

export const mappingCases = topic("mapping", {
  async "a mapping shows earlier work, and later work sees its changes"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(64)];
    keepBusy(stream);
    stream.write(buffer, ramp(64));
    const mapping = await buffer.map("read-write");
    equal(mapping.bytes, ramp(64), "the mapping");
    mapping.bytes.reverse();
    mapping.unmap();
    equal(await t.stream().read(buffer), ramp(64).reverse(), "the buffer");
  },

  async "a map for writing waits for earlier reads"(t) {
    const [stream, buffer, copy] = [t.stream(), t.buffer(repeated(1, 64)), t.buffer(64)];
    const release = t.hold(stream);
    stream.copy(buffer, copy);
    const written = buffer.map("write").then((mapping) => {
      mapping.bytes.fill(2);
      mapping.unmap();
    });
    await Promise.race([written, t.stream().synchronize()]);
    release();
    await written;
    await expectBytes(copy, 1, "the earlier copy");
    await expectBytes(buffer, 2);
  },

  async "a map does not wait for a stream that never used the buffer"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(64)];
    await t.device.synchronize();
    t.hold(t.device.stream);
    stream.fill(buffer, 3);
    {
      using mapping = await buffer.map("read-write");
      equal(mapping.bytes, repeated(3, 64), "the mapping");
      mapping.bytes.fill(4);
    }
    equal(await stream.read(buffer), repeated(4, 64), "the buffer");
  },

  async "from the call of map on, all that touches the range is MAPPED"(t) {
    const { stream } = t.device;
    const [buffer, other] = [t.buffer(ramp(32)), t.buffer(8)];
    const edge = buffer.subBuffer(15, 8);
    const expectRefusals = async () => {
      throwsCode("MAPPED", () => stream.write(edge, ramp(8)));
      throwsCode("MAPPED", () => stream.fill(buffer, 0));
      throwsCode("MAPPED", () => stream.copy(edge, other));
      throwsCode("MAPPED", () => stream.copy(other, edge));
      throwsCode("MAPPED", () => stream.external(() => {}, { reads: [edge] }));
      throwsCode("MAPPED", () => Tensor.fromBuffer(edge, { dtype: "uint8", shape: [4], strides: [2] }).fill(0));
      await Promise.all([rejectsCode("MAPPED", stream.read(edge)), rejectsCode("MAPPED", edge.map("read"))]);
    };
    const pending = buffer.subBuffer(8, 8).map("read");
    await expectRefusals();
    const mapping = await pending;
    await expectRefusals();
    mapping.unmap();
    await expectBytes(buffer, ramp(32));
  },

  "a launch on a mapped range is MAPPED": {
    needs: ["kernels"],
    async run(t) {
      const [mapped, free] = [t.buffer(16), t.buffer(16)];
      using _mapping = await mapped.subBuffer(15).map("write");
      throwsCode("MAPPED", () => t.device.stream.launch(multiplyAdd, [4], { a: 1, x: mapped, y: free }));
      throwsCode("MAPPED", () => t.device.stream.launch(multiplyAdd, [4], { a: 1, x: free, y: mapped }));
    },
  },

  async "the bytes beside a mapping stay usable"(t) {
    const buffer = t.buffer(repeated(0, 12));
    const [left, right] = await Promise.all([buffer.subBuffer(1, 2).map("write"), buffer.subBuffer(3, 2).map("write")]);
    t.device.stream.fill(buffer.subBuffer(0, 1), 7);
    t.device.stream.fill(buffer.subBuffer(5), 8);
    await expectBytes(buffer.subBuffer(5), 8);
    left.bytes.fill(1);
    right.bytes.fill(2);
    right.unmap();
    left.unmap();
    await expectBytes(buffer, [7, 1, 1, 2, 2, ...repeated(8, 7)]);
  },

  async "a second unmap is harmless, and leaves a newer mapping in force"(t) {
    const buffer = t.buffer(8);
    const first = await buffer.map("write");
    first.bytes.fill(1);
    first.unmap();
    t.device.stream.fill(buffer, 2);
    using second = await buffer.map("read");
    first.unmap();
    throwsCode("MAPPED", () => t.device.stream.fill(buffer, 3));
    second.unmap();
    await expectBytes(buffer, 2);
  },

  async "a mapping keeps its block past the buffer's disposal"(t) {
    const buffer = t.buffer(ramp(256));
    const release = t.hold(t.device.stream);
    t.device.stream.fill(buffer.subBuffer(255), 255);
    const pending = buffer.map("read-write");
    buffer.dispose();
    const successor = t.buffer(repeated(0xee, 256));
    await staysPending(pending, "a map behind a held write");
    release();
    const mapping = await pending;
    t.device.trim();
    await t.device.synchronize();
    equal(mapping.bytes, ramp(256), "the mapping");
    mapping.bytes.fill(1);
    mapping.unmap();
    await expectBytes(successor, 0xee, "a later buffer");
    successor.dispose();
    await t.device.synchronize();
    t.device.trim();
    equal(t.device.memoryStats().reservedBytes, 0, "reservedBytes once it is unmapped");
  },

  async "a mapping stays valid while the device's memory grows"(t) {
    const device = await t.open();
    const buffer = t.buffer(ramp(64), device);
    const mapping = await buffer.map("read-write");
    const { bytes } = mapping;
    device.stream.fill(device.allocate(24 * MIB).subBuffer(0, 4), 1);
    await device.synchronize();
    equal(bytes, ramp(64), "the mapping");
    bytes.fill(5);
    mapping.unmap();
    await expectBytes(buffer, 5);
  },

  async "host-visible memory is mapped with no copy"(t) {
    const buffer = t.device.info.memoryKinds
      .map((memory) => t.own(t.device.allocate(64, { memory })))
      .find(({ hostVisible }) => hostVisible);
    if (buffer === undefined) return t.skip(`${t.device.name} has no memory that the host can address`);
    const first = await buffer.map("write");
    const { bytes } = first;
    first.unmap();
    using second = await buffer.map("write");
    second.bytes.set(ramp(64));
    equal(bytes, ramp(64), "an earlier mapping's view of the same memory");
  },

  async "a map that fails leaves the range free"(t) {
    const buffer = t.buffer(16);
    await spoil(buffer);
    await rejectsCode("EXECUTION_FAILED", buffer.map("read"));
    await rejectsCode("EXECUTION_FAILED", buffer.map("read-write"));
    {
      using mapping = await buffer.map("write");
      check(mapping.bytes.length === 16, "the mapping has 16 bytes");
      mapping.bytes.fill(6);
    }
    await expectBytes(buffer, 6);
  },
});
