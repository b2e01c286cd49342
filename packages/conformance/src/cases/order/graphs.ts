// Capture and replay. A backend's own graph takes over once its kernels have compiled, so cases replay after a wait too.

import { type CommandGraph, type Device, type Stream, Tensor } from "@halyard/core";
import { input, kernel, output, sum, table } from "@halyard/core/kernel";
import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import {
  bytesOf,
  expectBytes,
  MIB,
  multiplyAdd,
  PLANNED_FAILURE,
  ramp,
  repeated,
  spoil,
  staysPending,
} from "../../harness/probes.ts";

const words = (...values: number[]) => bytesOf(Uint32Array.from(values));

const weightedSum = kernel({ x: input("int32"), total: output("int32") }, ({ x, total }) => {
  const weights = table(
    "int32",
    Array.from({ length: 256 }, (_, index) => index),
  );
  total.set(
    0,
    sum(0, x.shape[0], (i) => x.at(i).mul(weights.at(i.and(255)))),
  );
});

async function replayAndWait(stream: Stream, graph: CommandGraph, times: number): Promise<void> {
  for (let time = 0; time < times; time++) {
    stream.replay(graph);
    await stream.synchronize();
  }
}

function reservedBytes(device: Device): number {
  device.trim();
  return device.memoryStats().reservedBytes;
}

const KERNELS = ["kernels:uint32"] as const;

export const graphCases = topic("graphs", {
  async "capture runs nothing, and a replay copies what the source holds by then"(t) {
    const { stream } = t.device;
    const [source, target] = [t.buffer(repeated(1, 24)), t.buffer(repeated(0, 24))];
    using graph = stream.capture(() => {
      stream.copy(source, target);
      stream.fill(target.subBuffer(8, 8), ramp(8));
      stream.fill(target.subBuffer(17, 4), Uint8Array.of(8, 9));
    });
    equal(graph.device, t.device, "its device");
    await expectBytes(target, 0);
    for (const byte of [2, 3]) {
      stream.fill(source, byte);
      stream.replay(graph);
      await expectBytes(target, [...repeated(byte, 8), ...ramp(8), byte, 8, 9, 8, 9, byte, byte, byte]);
    }
  },

  "launches keep their order and their scalars, however many there are": {
    needs: KERNELS,
    async run(t) {
      const { stream } = t.device;
      const [x, y] = [t.buffer(words(1, 2)), t.buffer(words(0, 0))];
      const factors = Array.from({ length: 700 }, (_, index) => 2 * index + 1);
      using graph = stream.capture(() => {
        for (const a of factors) stream.launch(multiplyAdd, [2], { a, x, y });
      });
      await replayAndWait(stream, graph, 1);
      for (let time = 0; time < 3; time++) stream.replay(graph);
      const all = [...factors, ...factors, ...factors, ...factors];
      await expectBytes(y, words(...[1, 2].map((addend) => all.reduce((total, a) => Math.imul(total, a) + addend, 0))));
    },
  },

  "a launch with a table and temporary memory can be replayed, on any stream": {
    needs: KERNELS,
    async run(t) {
      const device = await t.open();
      const x = Tensor.empty([2 ** 16], { device, dtype: "int32" });
      const total = Tensor.empty([1], { device, dtype: "int32" });
      const graph = device.stream.capture(() => device.stream.launch(weightedSum, [1], { x, total }));
      for (const value of [1, 2, 3]) {
        x.fill(value);
        device.createStream().replay(graph);
        equal(await total.read(), [value * 256 * 32640]);
      }
    },
  },

  async "a replay is ordered against other streams by what it reads and writes"(t) {
    const [writer, player, reader] = [t.stream(), t.stream(), t.stream()];
    const [source, middle, target] = [t.buffer(8), t.buffer(8), t.buffer(8)];
    using graph = player.capture(() => {
      player.copy(source, middle);
      player.copy(middle, target);
    });
    const release = t.hold(writer);
    writer.fill(source, 5);
    player.replay(graph);
    const read = reader.read(target);
    t.stream().fill(source, 6);
    await staysPending(read, "the read");
    release();
    equal(await read, repeated(5, 8));
  },

  async "what is allocated and disposed inside is the graph's, and is reused among its commands"(t) {
    const device = await t.open();
    const { stream } = device;
    const [source, target] = [device.allocate(MIB), device.allocate(MIB)];
    const before = reservedBytes(device);
    const graph = stream.capture(() => {
      for (let round = 0; round < 10; round++) {
        using temporary = device.allocate(MIB);
        stream.copy(source, temporary);
        stream.copy(temporary, target);
      }
    });
    const taken = reservedBytes(device) - before;
    check(taken >= MIB && taken < 3 * MIB, `the graph has about 1 MiB, and not ${taken} bytes`);
    using bystander = device.allocate(MIB);
    stream.fill(bystander, 1);
    stream.fill(source, 2);
    stream.replay(graph);
    graph.dispose();
    await expectBytes(target.subBuffer(MIB - 4), 2);
    await expectBytes(bystander.subBuffer(0, 4), 1);
    bystander.dispose();
    equal(reservedBytes(device), before, "reservedBytes once the graph is disposed");
  },

  async "what is allocated inside and kept shares nothing with the temporaries"(t) {
    const { device } = t;
    let kept = t.buffer(0);
    using graph = device.stream.capture(() => {
      {
        using temporary = device.allocate(64);
        device.stream.fill(temporary, 1);
        device.stream.fill(temporary, 2);
      }
      kept = t.own(device.allocate(64));
    });
    device.stream.fill(kept, 3);
    await replayAndWait(device.stream, graph, 2);
    await expectBytes(kept, 3);
  },

  async "a temporary that is never used frees its block once, though another stream still had that"(t) {
    const device = await t.open();
    const [{ stream }, held] = [device, device.createStream()];
    const release = t.hold(held);
    {
      using pending = device.allocate(64);
      held.fill(pending, 1);
    }
    const graph = stream.capture(() => device.allocate(64).dispose());
    stream.replay(graph);
    release();
    await device.synchronize();
    const buffers = [1, 2].map((byte) => t.buffer(repeated(byte, 64), device));
    graph.dispose();
    buffers.push(t.buffer(repeated(3, 64), device));
    for (const [position, buffer] of buffers.entries()) await expectBytes(buffer, position + 1);
  },

  "a tensor's casts and strided copies can be captured": {
    needs: ["kernels"],
    async run(t) {
      const { device } = t;
      using x = Tensor.zeros([2, 2], { device });
      using y = Tensor.zeros([2, 2], { device, dtype: "int32" });
      using graph = device.stream.capture(() => {
        using whole = x.astype("int32");
        y.copyFrom(whole.permute([1, 0]));
      });
      for (const first of [1, 5]) {
        x.write(Float32Array.of(first, 2, 3, 4));
        device.stream.replay(graph);
        equal(await y.read(), [first, 3, 2, 4]);
      }
    },
  },

  async "anything else inside is refused, and the stream is as it was"(t) {
    const { device } = t;
    const { stream } = device;
    const [buffer, other, event] = [t.buffer(repeated(7, 8)), t.stream(), t.own(stream.record())];
    const quietly = (promise: Promise<unknown>) => void promise.catch(() => {});
    const refused = [
      () => quietly(stream.read(buffer)),
      () => stream.write(buffer, ramp(8)),
      () => stream.enqueue(() => {}),
      () => stream.external(() => {}),
      () => void stream.record(),
      () => stream.waitFor(event),
      () => quietly(buffer.map("write")),
      () => quietly(stream.synchronize()),
      () => quietly(device.synchronize()),
      () => other.fill(buffer, 1),
      () => void stream.capture(() => {}),
      async () => {},
    ];
    const { liveAllocations } = device.memoryStats();
    for (const command of refused) {
      const record = () => {
        using temporary = device.allocate(8);
        stream.copy(temporary, buffer);
        return command();
      };
      throwsCode("INVALID_ARGUMENT", () => stream.capture(record), "capture");
    }
    equal(device.memoryStats().liveAllocations, liveAllocations, "liveAllocations");
    await expectBytes(buffer, 7);
  },

  "a replay refuses an argument that is disposed or mapped, names it, and runs nothing": {
    needs: KERNELS,
    async run(t) {
      const { stream } = t.device;
      const [x, y] = [t.own(t.device.allocate(4, { label: "weights" })), t.buffer(words(0))];
      using graph = stream.capture(() => {
        stream.fill(y, 9);
        stream.launch(multiplyAdd, [1], { a: 1, x, y });
      });
      const mapping = await x.map("write");
      throwsCode("MAPPED", () => stream.replay(graph), "weights");
      mapping.unmap();
      x.dispose();
      throwsCode("DISPOSED", () => stream.replay(graph), "argument x", "weights", "multiplyAdd");
      await expectBytes(y, 0);
      graph.dispose();
      throwsCode("DISPOSED", () => stream.replay(graph), "graph was disposed");
    },
  },

  async "a replay spreads a failure's mark as its commands would, and leaves none in its temporaries"(t) {
    const { device } = t;
    const { stream } = device;
    const [source, tainted, clean] = [t.buffer(8), t.buffer(8), t.buffer(8)];
    using graph = stream.capture(() => {
      using temporary = device.allocate(8);
      stream.copy(source.subBuffer(0, 4), temporary.subBuffer(0, 4));
      stream.copy(temporary, tainted);
      stream.fill(clean, 4);
    });
    await spoil(source);
    await spoil(clean);
    stream.replay(graph);
    await rejectsCode("EXECUTION_FAILED", stream.read(tainted), PLANNED_FAILURE);
    await expectBytes(clean, 4);
    stream.fill(source, 1);
    stream.replay(graph);
    await expectBytes(tainted.subBuffer(0, 4), 1);
  },

  async "a graph can hold a replay of another, and a copy to another device"(t) {
    const { stream } = t.device;
    const [source, near, far] = [t.buffer(8), t.buffer(8), t.buffer(8, await t.second())];
    const inner = t.own(
      stream.capture(() => {
        using temporary = t.device.allocate(8);
        stream.copy(source, temporary);
        stream.copy(temporary, near);
      }),
    );
    using outer = stream.capture(() => {
      stream.replay(inner);
      stream.copy(near, far);
    });
    for (const byte of [1, 2]) {
      stream.fill(source, byte);
      stream.replay(outer);
      await expectBytes(far, byte);
    }
    throwsCode("INVALID_ARGUMENT", () => far.device.stream.replay(outer), "graph must be on");
    inner.dispose();
    throwsCode("DISPOSED", () => stream.replay(outer));
  },

  async "a device closes with a replay pending, and its graph not disposed"(t) {
    const device = await t.open();
    const graph = device.stream.capture(() => {
      using temporary = device.allocate(MIB);
      for (const byte of [1, 2]) device.stream.fill(temporary, byte);
    });
    device.stream.replay(graph);
    await device.close();
    equal(device.memoryStats().reservedBytes, 0, "reservedBytes");
    graph.dispose();
  },
});
