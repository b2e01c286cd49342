import type { Stream } from "@halyard/core";
import { check, equal } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { bytesOf, expectBytes, keepBusy, multiplyAdd, repeated, sleep, staysPending } from "../../harness/probes.ts";

/** Runs `race` twice: with the first stream held up on the host, and with it busy on the device. */
async function withSlowStream(t: CaseContext, race: (slow: Stream, fast: Stream) => Promise<void>): Promise<void> {
  const [slow, fast] = [t.stream(), t.stream()];
  slow.enqueue(() => sleep(10));
  await race(slow, fast);
  keepBusy(slow);
  await race(slow, fast);
}

export const programOrderCases = topic("program order", {
  async "each copy sees the write before it, not the one after"(t) {
    const { stream } = t.device;
    const [a, b, c] = [t.buffer(4), t.buffer(4), t.buffer(4)];
    const data = repeated(1, 4);
    stream.write(a, data);
    stream.copy(a, b);
    stream.write(a, data.fill(2));
    stream.copy(a, c);
    await Promise.all([expectBytes(b, 1, "B"), expectBytes(c, 2, "C")]);
  },

  "each launch keeps its own scalars": {
    needs: ["kernels"],
    async run(t) {
      const { stream } = t.device;
      const [x, ones] = [t.buffer(Uint32Array.of(0)), t.buffer(new Uint32Array(600).fill(1))];
      const [grid, args] = [[1], { a: 0, x, y: ones }];
      for (let index = 0; index < 600; index++) {
        const release = index % 300 === 200 ? t.hold(stream) : undefined;
        stream.launch(multiplyAdd, grid, Object.assign(args, { a: index, y: ones.subBuffer(4 * index, 4) }));
        release?.();
      }
      grid[0] = 0;
      await expectBytes(ones, bytesOf(Uint32Array.from(Array(600).keys())));
    },
  },

  async "each read sees its own point of the stream"(t) {
    const { stream } = t.device;
    const buffer = t.buffer(37);
    const reads = Array.from({ length: 100 }, (_, index) => {
      if (index % 2 === 0) stream.fill(buffer, index);
      else stream.write(buffer, repeated(index, 37));
      return expectBytes(buffer, index, `read ${index}`);
    });
    await Promise.all(reads);
  },

  "a read waits for another stream's write": (t) =>
    withSlowStream(t, async (slow, fast) => {
      const buffer = t.buffer(repeated(0, 64));
      slow.fill(buffer, 1);
      equal(await fast.read(buffer), repeated(1, 64), "the read");
    }),

  "a write waits for another stream's read": (t) =>
    withSlowStream(t, async (slow, fast) => {
      const [buffer, copy] = [t.buffer(repeated(1, 64)), t.buffer(64)];
      slow.copy(buffer, copy);
      const read = slow.read(buffer);
      fast.write(buffer, repeated(2, 64));
      equal(await read, repeated(1, 64), "the earlier read");
      await Promise.all([expectBytes(copy, 1, "the earlier copy"), expectBytes(buffer, 2)]);
    }),

  "a write waits for another stream's write": (t) =>
    withSlowStream(t, async (slow, fast) => {
      const buffer = t.buffer(64);
      slow.fill(buffer, 1);
      fast.fill(buffer.subBuffer(1), 2);
      await slow.synchronize();
      await expectBytes(buffer, [1, ...repeated(2, 63)]);
    }),

  "a write waits for every reader, not only the last": (t) =>
    withSlowStream(t, async (slow, fast) => {
      const [buffer, slowCopy, fastCopy] = [t.buffer(repeated(1, 64)), t.buffer(64), t.buffer(64)];
      slow.copy(buffer, slowCopy);
      fast.copy(buffer, fastCopy);
      fast.fill(buffer, 2);
      await expectBytes(slowCopy, 1, "the slow stream's copy");
    }),

  "launches on different streams keep their order": {
    needs: ["kernels"],
    run: (t) =>
      withSlowStream(t, async (slow, fast) => {
        const [x, y] = [t.buffer(Uint32Array.of(1)), t.buffer(Uint32Array.of(1))];
        slow.launch(multiplyAdd, [1], { a: 2, x, y });
        fast.launch(multiplyAdd, [1], { a: 10, x: y, y: x });
        slow.launch(multiplyAdd, [1], { a: 100, x, y });
        await expectBytes(y, bytesOf(Uint32Array.of(313)));
      }),
  },

  async "a value passes down a long chain of streams"(t) {
    const first = t.buffer(16);
    const release = t.hold(t.device.stream);
    t.device.stream.fill(first, 8);
    const streams = Array.from({ length: 7 }, () => t.stream());
    let last = first;
    for (let link = 0; link < 60; link++) {
      const next = t.buffer(16);
      t.random.pick(streams).copy(last, next);
      last = next;
    }
    release();
    await expectBytes(last, 8);
  },

  async "a held stream holds only those that share an allocation with it"(t) {
    const [held, dependent, free] = [t.stream(), t.stream(), t.stream()];
    const [shared, apart] = [t.buffer(64), t.buffer(64)];
    await t.device.synchronize();
    const release = t.hold(held);
    held.fill(shared, 1);
    const blocked = dependent.read(shared);
    free.fill(apart, 2);
    equal(await free.read(apart), repeated(2, 64), "the free stream's read");
    await Promise.all([free.synchronize(), t.device.stream.synchronize()]);
    check(!held.query() && !dependent.query(), "the held streams are not done");
    await staysPending(blocked, "the dependent read");
    release();
    equal(await blocked, repeated(1, 64), "the dependent read");
  },

  async "a held stream does not hold the user of a block that it freed"(t) {
    for (const [held, free] of [[t.stream(), t.stream()] as const, [t.device.stream, t.stream()] as const]) {
      const release = t.hold(held);
      {
        using old = t.device.allocate(4096);
        held.fill(old, 1);
      }
      using fresh = t.device.allocate(4096, { stream: free });
      free.fill(fresh, 2);
      equal(await free.read(fresh), repeated(2, 4096), "the free stream's read");
      release();
    }
  },

  async "a stream waits for the command that it depends on, not for later ones"(t) {
    const [writer, reader, buffer] = [t.stream(), t.stream(), t.buffer(64)];
    const releaseWrite = t.hold(writer);
    writer.fill(buffer, 1);
    t.hold(writer);
    const read = reader.read(buffer);
    releaseWrite();
    equal(await read, repeated(1, 64), "the read");
  },

  async "readers do not wait for each other"(t) {
    const [held, free, buffer] = [t.stream(), t.stream(), t.buffer(repeated(1, 64))];
    t.hold(held);
    held.copy(buffer, t.buffer(64));
    equal(await free.read(buffer), repeated(1, 64), "the read");
  },

  async "device.synchronize waits for every stream, disposed ones too"(t) {
    const stream = t.stream();
    const release = t.hold(stream);
    stream.dispose();
    const done = t.device.synchronize();
    await staysPending(done, "device.synchronize()");
    release();
    await done;
  },
});
