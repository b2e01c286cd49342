import { Tensor } from "@halyard/core";
import { expect, test } from "vitest";
import { runScript } from "../support/child.ts";
import { open, outcomeOf, requestCallersDevice, STORAGE, spyOn } from "../support/device.ts";

/** Makes WebGPU itself refuse the next buffer, by asking for more than there is in its place. */
function refuseNextBuffer(gpu) {
  const create = gpu.createBuffer.bind(gpu);
  spyOn(gpu, "createBuffer").mockImplementationOnce((descriptor) => create({ ...descriptor, size: 2 ** 50 }));
}

test.each([
  ["before it is submitted", async () => {}],
  ["while it is mapping", () => Promise.resolve()],
])("destroying the GPUDevice with a read pending, %s, settles everything with DEVICE_LOST", async (_, pause) => {
  const device = await open();
  const values = Tensor.zeros([1 << 20], { device });
  const pending = [values.read(), values.buffer.map("read"), device.stream.synchronize()];
  await pause();
  device.native.destroy();
  expect(await Promise.all(pending.map(outcomeOf))).toEqual(["DEVICE_LOST", "DEVICE_LOST", "DEVICE_LOST"]);
  expect((await device.lost).code).toBe("DEVICE_LOST");
  expect(await outcomeOf(values.read())).toBe("DEVICE_LOST");
});

test("work on a device that was destroyed a moment ago does not seem to succeed", async () => {
  const device = await open();
  const values = Tensor.zeros([4], { device });
  await device.synchronize();
  device.native.destroy();
  values.fill(0);
  expect(await outcomeOf(device.synchronize())).toBe("DEVICE_LOST");
});

test("a refused buffer fails its own commands with OUT_OF_MEMORY, spreads the mark, and recovers", async () => {
  const device = await open();
  const { stream } = device;
  const [bystander, copy] = [device.allocate(4), device.allocate(4)];
  refuseNextBuffer(device.native);
  const refused = device.allocate(1 << 21);
  stream.fill(bystander, 1);
  stream.fill(refused, 2);
  stream.copy(refused.subBuffer(0, 4), copy);
  const reads = [refused, copy, bystander].map((buffer) => stream.read(buffer));
  expect(await Promise.all(reads.map(outcomeOf))).toEqual(["OUT_OF_MEMORY", "OUT_OF_MEMORY", "fulfilled"]);
  await expect(stream.synchronize()).rejects.toThrow(/2097152 bytes was refused/);

  refused.dispose();
  const cached = device.allocate(1 << 21);
  stream.fill(cached, 3);
  expect(await stream.read(cached.subBuffer(1 << 20, 2))).toEqual(Uint8Array.of(3, 3));
  await stream.synchronize();
});

test("a refused staging buffer fails the read, and is not used again", async () => {
  const device = await open();
  const values = Tensor.from([1, 2], { device });
  await device.synchronize();
  refuseNextBuffer(device.native);
  expect(await outcomeOf(values.read())).not.toBe("fulfilled");
  expect(await values.toArray()).toEqual([1, 2]);
});

test.each([
  ["destroyed", async (gpu) => gpu, (buffer) => buffer.destroy()],
  ["another device's", requestCallersDevice, () => {}],
])("a wrapped buffer that is %s fails its own commands alone", async (_, maker, spoil) => {
  const device = await open();
  const native = (await maker(device.native)).createBuffer({ size: 4, usage: STORAGE });
  spoil(native);
  const spoilt = device.wrapBuffer(native);
  const sound = device.wrapBuffer(device.native.createBuffer({ size: 4, usage: STORAGE }));
  const own = device.allocate(4);
  const buffers = [own, spoilt, sound];
  for (const buffer of buffers) device.stream.fill(buffer, 9);
  const [first, failed, last] = buffers.map((buffer) => device.stream.read(buffer));
  await expect(failed).rejects.toMatchObject({
    code: "EXECUTION_FAILED",
    message: expect.stringMatching(/WebGPU reported/),
  });
  expect([...(await first), ...(await last)]).toEqual(Array(8).fill(9));
  expect(await outcomeOf(device.synchronize())).toBe("EXECUTION_FAILED");
  await device.synchronize();
});

test("a validation error in foreign work marks what it should have written", async () => {
  const device = await open();
  const [target, bystander] = [device.allocate(4), device.allocate(4)];
  device.stream.fill(bystander, 5);
  device.stream.external((queue) => queue.writeBuffer(target.native.handle, 1, new Uint8Array(4)), {
    writes: [target],
  });
  expect(await outcomeOf(device.stream.read(target))).toBe("EXECUTION_FAILED");
  expect(await device.stream.read(bystander)).toEqual(Uint8Array.of(5, 5, 5, 5));
});

// Only Linux enforces a limit on address space, and only a software adapter's memory counts against it.
test.runIf(process.platform === "linux" && process.env.VK_ICD_FILENAMES?.includes("swiftshader"))(
  "when memory really runs out, that is OUT_OF_MEMORY, and freeing some helps",
  async () => {
    const script = `
      const device = await openDevice("webgpu");
      const attempt = (buffer) => {
        device.stream.fill(buffer.subBuffer(0, 4), 7);
        return device.stream.read(buffer.subBuffer(0, 1)).then(String, (error) => error.code);
      };
      const buffers = [];
      let outcome = "7";
      while (outcome === "7" && buffers.length < 8) outcome = await attempt(buffers[buffers.push(device.allocate(2 ** 29)) - 1]);
      buffers[0].dispose();
      device.trim();
      await attempt(buffers.at(-1));
      console.log(outcome, await attempt(buffers.at(-1)));`;
    expect(await runScript(script, { MALLOC_ARENA_MAX: "2" }, { addressSpaceKiB: 3_600_000 })).toEqual({
      exit: 0,
      output: "OUT_OF_MEMORY 7",
    });
  },
);
