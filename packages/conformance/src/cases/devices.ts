import { type DType, listDevices, openDevice, Tensor } from "@halyard/core";
import { check, equal, rejectsCode, throwsCode } from "../harness/assert.ts";
import { topic } from "../harness/case.ts";
import { expectBytes, expectWorking, keepBusy, ramp, repeated, sleep, staysPending } from "../harness/probes.ts";

/** What core's own kernels and the kernel language take for granted. */
const BASIC_DTYPES: readonly DType[] = ["int32", "uint32", "float32"];

export const deviceCases = topic("devices", {
  "a device describes itself"({ device }) {
    const { name, platform, description, kind, memoryKinds, kernelDTypes, limits } = device.info;
    equal(device.name, name, "device.name");
    check(new RegExp(`^${platform}:\\d+$`).test(name), `"${name}" is the platform's name and an index`);
    check(description.length > 0, "the description is not empty");
    check(["cpu", "gpu", "software-gpu"].includes(kind), `"${kind}" is a known kind`);
    check(memoryKinds.includes("device"), 'memoryKinds holds "device"');
    const basics = BASIC_DTYPES.every((dtype) => kernelDTypes.includes(dtype));
    check(basics || kernelDTypes.length === 0, `kernelDTypes is empty, or holds ${BASIC_DTYPES.join(", ")}`);
    for (const limit of ["maxBufferBytes", "maxKernelArgumentBytes", "maxKernelArrays", "maxImageSide"] as const) {
      check(Number.isSafeInteger(limits[limit]) && limits[limit] >= 0, `${limit} is a whole number`);
    }
  },

  async "it is listed under the name that opens it, in any letter case"({ device }) {
    const listed = (await listDevices()).devices.find(({ name }) => name === device.name);
    check(listed !== undefined, `listDevices() holds ${device.name}`);
    await using again = await openDevice(device.name.toUpperCase());
    equal([again.name, again.info.kind], [listed.name, listed.kind], "the name and kind");
  },

  async "an index past the last device is UNAVAILABLE"({ device }) {
    await rejectsCode("UNAVAILABLE", openDevice(`${device.info.platform}:999`), 999);
  },

  async "open, close, open, run"(t) {
    const first = await t.open();
    await expectWorking(first);
    await first.close();
    await expectWorking(await t.open());
  },

  async "closing one of two open devices leaves the other unharmed"(t) {
    const kept = t.buffer(ramp(64));
    const closed = await t.open();
    closed.stream.fill(closed.allocate(64), 0xee);
    keepBusy(t.device.stream);
    await closed.close();
    await expectBytes(kept, ramp(64));
    await expectWorking(t.device);
  },

  async "close finishes queued work, then frees everything"(t) {
    const device = await t.open();
    const stream = device.createStream();
    const buffer = device.allocate(64);
    device.createImage({ width: 3, height: 3, format: "r32float" }).clear({ stream });
    const release = t.hold(stream);
    stream.fill(buffer, 5);
    const read = stream.read(buffer);
    const event = stream.record();
    const closing = device.close();
    await staysPending(closing, "close()");
    release();
    await closing;
    equal(await read, repeated(5, 64), "a read from before close()");
    await event.synchronize().catch((error) => rejectsCode("DISPOSED", Promise.reject(error)));
    const { usedBytes, reservedBytes, liveAllocations } = device.memoryStats();
    equal([usedBytes, reservedBytes, liveAllocations], [0, 0, 0], "[usedBytes, reservedBytes, liveAllocations]");
  },

  async "close never rejects, may be called again, and is no loss"(t) {
    const device = await t.open();
    device.stream.enqueue(() => Promise.reject(new Error("nobody asks about this")));
    await Promise.all([device.close(), device.close()]);
    await device[Symbol.asyncDispose]();
    await staysPending(device.lost, "device.lost");
  },

  async "a closed device, and all that it made, is DISPOSED"(t) {
    const device = await t.open();
    const [buffer, stream] = [device.allocate(8), device.createStream()];
    const image = device.createImage({ width: 1, height: 1, format: "r32float" });
    const tensor = Tensor.zeros([2], { device });
    const event = stream.record();
    await device.close();
    throwsCode("DISPOSED", () => device.allocate(8));
    throwsCode("DISPOSED", () => device.createStream());
    throwsCode("DISPOSED", () => stream.fill(buffer, 0));
    throwsCode("DISPOSED", () => device.stream.enqueue(() => {}));
    throwsCode("DISPOSED", () => t.device.stream.copy(buffer, t.buffer(8)));
    await rejectsCode("DISPOSED", buffer.map("read"));
    await rejectsCode("DISPOSED", image.read());
    await rejectsCode("DISPOSED", tensor.read());
    for (const resource of [buffer, stream, image, tensor, event]) resource.dispose();
  },

  async "a mapping that outlives its device does no harm"(t) {
    const device = await t.open();
    const mapping = await device.allocate(4096).map("read-write");
    const { bytes } = mapping;
    await device.close();
    await sleep(0);
    for (let index = 0; index < bytes.length; index++) bytes[index] = 1;
    mapping.unmap();
    await expectWorking(t.device);
  },
});
