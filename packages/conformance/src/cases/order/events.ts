import { check, equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, keepBusy, repeated, sleep, staysPending } from "../../harness/probes.ts";

const eventCases = topic("events", {
  async "an event completes after the work before it, and before the work after it"(t) {
    const stream = t.stream();
    const release = t.hold(stream);
    const event = t.own(stream.record());
    t.hold(stream);
    await staysPending(event.synchronize(), "event.synchronize()");
    check(!event.query(), "query() is false behind a held task");
    release();
    await event.synchronize();
    check(event.query() && !stream.query(), "the event is complete, and its stream is not");
  },

  async "when an event or a stream is done, an earlier read has arrived"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(repeated(1, 4096))];
    for (const wait of [() => t.own(stream.record()).synchronize(), () => stream.synchronize()]) {
      const into = new Uint8Array(4096);
      keepBusy(stream);
      const read = stream.read(buffer, into);
      await wait();
      equal(into, repeated(1, 4096), "the array");
      await read;
    }
  },

  async "an event on a new stream completes"(t) {
    const stream = t.stream();
    check(stream.query(), "a new stream is done");
    const event = t.own(stream.record());
    check(event.device === t.device, "event.device is the stream's");
    await event.synchronize();
    await event.synchronize();
    await event.native;
  },

  async "waitFor holds the stream, not the host"(t) {
    const [first, second] = [t.stream(), t.stream()];
    const log: string[] = [];
    const release = t.hold(first);
    first.enqueue(() => void log.push("first"));
    const event = first.record();
    second.waitFor(event);
    event.dispose();
    second.enqueue(() => void log.push("second"));
    const done = second.synchronize();
    await staysPending(done, "the waiting stream");
    release();
    await done;
    equal(log, ["first", "second"], "the order");
  },

  async "waitFor waits for work on the device"(t) {
    const [first, second, buffer] = [t.stream(), t.stream(), t.buffer(repeated(1, 64))];
    const into = new Uint8Array(64);
    keepBusy(first);
    const read = first.read(buffer, into);
    second.waitFor(t.own(first.record()));
    second.fill(t.buffer(4), 0);
    await second.synchronize();
    equal(into, repeated(1, 64), "what the first stream read");
    await read;
  },

  async "a stream may wait for its own event, or for a completed one, many times"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(8)];
    stream.fill(buffer, 1);
    const event = t.own(stream.record());
    for (let round = 0; round < 2; round++) {
      stream.waitFor(event);
      t.device.stream.waitFor(event);
      await t.device.synchronize();
    }
    await expectBytes(buffer, 1);
  },

  async "timing events measure the time between them"(t) {
    const stream = t.stream();
    const before = performance.now();
    const start = t.own(stream.record({ timing: true }));
    await start.synchronize();
    stream.enqueue(() => sleep(40));
    keepBusy(stream);
    const end = t.own(stream.record({ timing: true }));
    const elapsed = await end.elapsedSince(start);
    const wall = performance.now() - before;
    check(elapsed >= 30 && elapsed <= wall + 10, `${elapsed} ms lies between the 40 slept and the ${wall} that passed`);
    await sleep(10);
    equal(await end.elapsedSince(start), elapsed, "a second answer");
    equal(await end.elapsedSince(end), 0, "the time since itself");
  },

  async "the time between two events does not depend on when it is asked"(t) {
    const stream = t.stream();
    const before = performance.now();
    const start = t.own(stream.record({ timing: true }));
    stream.fill(t.buffer(64), 0);
    const end = t.own(stream.record({ timing: true }));
    await stream.synchronize();
    const wall = performance.now() - before;
    await sleep(50);
    const elapsed = await end.elapsedSince(start);
    check(elapsed >= 0 && elapsed <= wall + 10, `${elapsed} ms lies between 0 and the ${wall} that passed`);
  },

  async "only timing events of one device have a time between them"(t) {
    const { stream } = t.device;
    const [timed, plain] = [t.own(stream.record({ timing: true })), t.own(stream.record())];
    const foreign = t.own((await t.second()).stream.record({ timing: true }));
    await rejectsCode("INVALID_ARGUMENT", plain.elapsedSince(timed), "timing");
    await rejectsCode("INVALID_ARGUMENT", timed.elapsedSince(plain), "timing");
    await rejectsCode("INVALID_ARGUMENT", timed.elapsedSince(foreign));
  },

  async "a disposed event still settles what awaited it, and is then DISPOSED"(t) {
    const stream = t.stream();
    const start = stream.record({ timing: true });
    const release = t.hold(stream);
    const end = stream.record({ timing: true });
    const pending = Promise.all([end.synchronize(), end.elapsedSince(start)]);
    for (const event of [start, end, end]) event.dispose();
    release();
    await pending;
    throwsCode("DISPOSED", () => stream.waitFor(end));
    await rejectsCode("DISPOSED", end.synchronize());
  },
});

const hostTaskCases = topic("host tasks", {
  async "a task runs after earlier work, and later work waits for it"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(repeated(1, 64))];
    const [before, after] = [new Uint8Array(64), new Uint8Array(64)];
    const seen: unknown[] = [];
    keepBusy(stream);
    const earlier = stream.read(buffer, before);
    stream.enqueue(async () => {
      seen.push(before[63]);
      await sleep(15);
      seen.push(after[0]);
    });
    await Promise.all([earlier, stream.read(buffer, after)]);
    equal(seen, [1, 0], "what the task saw of the reads before and after it");
  },

  async "tasks run one at a time, in order, and never inside the call"(t) {
    const stream = t.stream();
    const log: number[] = [];
    for (let index = 0; index < 20; index++) {
      stream.enqueue(async () => {
        log.push(2 * index);
        if (index % 5 === 0) await sleep(1);
        log.push(2 * index + 1);
      });
    }
    equal(log, [], "what ran before the caller yielded");
    await stream.synchronize();
    equal(log, [...Array(40).keys()], "the order");
  },

  async "a task may issue work on its own stream, and await work on another"(t) {
    const [stream, other] = [t.stream(), t.stream()];
    const [buffer, apart] = [t.buffer(8), t.buffer(repeated(3, 8))];
    stream.enqueue(async () => stream.write(buffer, await other.read(apart)));
    stream.fill(buffer, 1);
    await stream.synchronize();
    await expectBytes(buffer, 3);
  },

  async "a task may dispose what the work around it uses"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(repeated(1, 64))];
    stream.enqueue(() => {
      buffer.dispose();
      stream.dispose();
      t.buffer(repeated(2, 64));
    });
    equal(await stream.read(buffer), repeated(1, 64), "the read");
  },

  async "thousands of commands wait behind one task"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(8)];
    let count = 0;
    const release = t.hold(stream);
    for (let index = 0; index < 20_000; index++) stream.enqueue(() => void count++);
    for (let index = 0; index < 2000; index++) stream.fill(buffer, index % 256);
    release();
    await expectBytes(buffer, 1999 % 256);
    equal(count, 20_000, "the number of tasks that ran");
  },
});

export const eventAndTaskCases = [...eventCases, ...hostTaskCases];
