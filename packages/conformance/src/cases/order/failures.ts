import { type DeviceBuffer, HalyardError, Tensor } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import { check, equal, rejectsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import {
  expectBytes,
  expectWorking,
  failToWrite,
  multiplyAdd,
  PLANNED_FAILURE,
  ramp,
  repeated,
  sleep,
  spoil,
} from "../../harness/probes.ts";

function expectMarked(buffer: DeviceBuffer): Promise<unknown> {
  return rejectsCode("EXECUTION_FAILED", buffer.device.stream.read(buffer));
}

/** Whether a stream also reports that it passed a mark on is not laid down, so cases that spread one drop it. */
async function ignoreReport(owner: { synchronize(): Promise<void> }): Promise<void> {
  await owner.synchronize().catch(() => {});
}

export const failureCases = topic("failures", {
  async "a throwing task rejects the next synchronize once, with its cause, and later commands run"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(8)];
    for (const cause of [new RangeError(PLANNED_FAILURE), "plain text", undefined]) {
      const throwing = () => {
        throw cause;
      };
      for (const task of [throwing, async () => sleep(1).then(throwing)]) {
        stream.fill(buffer, 0);
        stream.enqueue(task);
        stream.fill(buffer, 1);
        equal((await rejectsCode("EXECUTION_FAILED", stream.synchronize())).cause, cause, "the cause");
        await stream.synchronize();
        await expectBytes(buffer, 1);
      }
    }
  },

  async "a task that throws a HalyardError has failed, and no more"(t) {
    const cause = new HalyardError("DEVICE_LOST", "some other device was lost");
    t.device.stream.enqueue(() => Promise.reject(cause));
    equal((await rejectsCode("EXECUTION_FAILED", t.device.stream.synchronize())).cause, cause, "the cause");
    await expectWorking(t.device);
  },

  async "a failure rejects the events recorded from it until synchronize"(t) {
    const stream = t.stream();
    const before = t.own(stream.record());
    stream.enqueue(() => Promise.reject(new Error(PLANNED_FAILURE)));
    const after = t.own(stream.record());
    await rejectsCode("EXECUTION_FAILED", after.synchronize());
    const later = t.own(stream.record());
    await rejectsCode("EXECUTION_FAILED", stream.synchronize());
    await before.synchronize();
    await rejectsCode("EXECUTION_FAILED", after.synchronize());
    await rejectsCode("EXECUTION_FAILED", later.synchronize());
    await t.own(stream.record()).synchronize();
  },

  async "a synchronize reports the failures before it, not those after"(t) {
    const stream = t.stream();
    const release = t.hold(stream);
    const earlier = stream.synchronize();
    failToWrite(stream, t.buffer(4));
    const later = rejectsCode("EXECUTION_FAILED", stream.synchronize());
    release();
    await Promise.all([earlier, later]);
    await stream.synchronize();
  },

  async "a failure stays on its stream, and device.synchronize reports it"(t) {
    const [failing, other] = [t.stream(), t.stream()];
    failToWrite(failing, t.buffer(4));
    other.waitFor(t.own(failing.record()));
    await expectWorking(t.device);
    await t.device.stream.synchronize();
    await ignoreReport(other);
    await rejectsCode("EXECUTION_FAILED", t.device.synchronize());
    await failing.synchronize();
  },

  async "a disposed stream's failure is not lost"(t) {
    const stream = t.stream();
    failToWrite(stream, t.buffer(4));
    stream.dispose();
    await sleep(10);
    await rejectsCode("EXECUTION_FAILED", t.device.synchronize());
  },

  async "what a failed command should have written rejects reads until it is overwritten in full"(t) {
    const { stream } = t.device;
    const buffer = t.buffer(16);
    const overwrites = [
      () => stream.fill(buffer, 1),
      () => stream.write(buffer, repeated(1, 16)),
      () => stream.copy(t.buffer(repeated(1, 16)), buffer),
    ];
    for (const overwrite of overwrites) {
      await spoil(buffer);
      await expectMarked(buffer);
      stream.fill(buffer.subBuffer(1), 2);
      await expectMarked(buffer);
      await expectMarked(buffer.subBuffer(0, 1));
      overwrite();
      await expectBytes(buffer, 1);
    }
    await ignoreReport(stream);
  },

  async "marks follow program order, however late the failure is found"(t) {
    const [failing, other] = [t.stream(), t.stream()];
    const [buffer, earlyCopy, lateCopy] = [t.buffer(ramp(16)), t.buffer(16), t.buffer(16)];
    const release = t.hold(failing);
    other.copy(buffer, earlyCopy);
    const early = expectBytes(buffer, ramp(16), "a read before the failure");
    failToWrite(failing, buffer);
    other.copy(buffer, lateCopy);
    const late = expectMarked(buffer);
    other.fill(buffer, 1);
    release();
    await Promise.all([early, late, expectBytes(buffer, 1), expectBytes(earlyCopy, ramp(16)), expectMarked(lateCopy)]);
    await rejectsCode("EXECUTION_FAILED", t.device.synchronize());
  },

  async "a mark spreads through copies, overlapping and between devices too"(t) {
    const second = await t.second();
    const [source, shifted, far] = [t.buffer(16), t.buffer(ramp(24)), t.buffer(16, second)];
    await spoil(source);
    t.device.stream.copy(source, shifted.subBuffer(0, 16));
    t.device.stream.copy(shifted.subBuffer(0, 16), shifted.subBuffer(8));
    second.stream.copy(source, far);
    source.dispose();
    await Promise.all([expectMarked(shifted.subBuffer(16)), expectMarked(far)]);
    await Promise.all([t.device, second].map(ignoreReport));
  },

  "a mark spreads through launches, and only to what they write": {
    needs: ["kernels"],
    async run(t) {
      const [marked, result, clean] = [t.buffer(16), t.buffer(ramp(16)), t.buffer(ramp(16))];
      await spoil(marked);
      t.device.stream.launch(multiplyAdd, [4], { a: 1, x: marked, y: result });
      t.device.stream.launch(multiplyAdd, [4], { a: 1, x: clean, y: marked });
      await Promise.all([expectMarked(result), expectMarked(marked), expectBytes(clean, ramp(16))]);
      await ignoreReport(t.device);
    },
  },

  async "a mark spreads through tensor operations, and a tensor's fill or copy clears it"({ device }) {
    using tensor = Tensor.zeros([2, 3], { device });
    using clean = Tensor.from([1, 2, 3, 4, 5, 6], { device, dtype: "float32" });
    await spoil(tensor.buffer);
    using cast = tensor.astype("int32");
    using transposed = tensor.permute([1, 0]).clone();
    for (const each of [tensor, cast, transposed]) await rejectsCode("EXECUTION_FAILED", each.toArray());
    await rejectsCode("EXECUTION_FAILED", tensor.slice(1, 0, 3, 2).fill(1).device.stream.read(tensor.buffer));
    equal(await cast.fill(7).read(), Array(6).fill(7), "the filled tensor");
    transposed.copyFrom(clean.reshape([2, 3]).permute([1, 0]));
    equal(await transposed.read(), [1, 4, 2, 5, 3, 6], "the copied tensor");
    await ignoreReport(device);
  },

  async "a mark does not pass to the next owner of the block"(t) {
    const { stream } = t.device;
    for (const held of [false, true]) {
      const release = held ? t.hold(stream) : undefined;
      {
        using old = t.device.allocate(4096);
        failToWrite(stream, old);
      }
      using successor = t.device.allocate(4096);
      stream.fill(successor.subBuffer(0, 100), 1);
      const read = stream.read(successor);
      release?.();
      equal((await read).subarray(0, 100), repeated(1, 100), "the new buffer");
      await rejectsCode("EXECUTION_FAILED", stream.synchronize());
    }
  },

  async "a native kernel that cannot run says so, and the device goes on"(t) {
    const { device } = t;
    const y = t.buffer(ramp(4));
    const codes = ["UNSUPPORTED", "INVALID_ARGUMENT", "COMPILE_FAILED"] as const;
    for (const platform of [device.info.platform, "some-other-platform"]) {
      const broken = nativeKernel({ y: output("uint32") }, { [platform]: "} this is no program (" });
      await rejectsCode(codes, device.prepare(broken));
      const launching = async () => {
        device.stream.launch(broken, [1], { y });
        await device.stream.synchronize();
      };
      const { message } = await rejectsCode(codes, launching());
      check(message.length > 0, "the error has a message");
    }
    await expectWorking(device);
  },
});
