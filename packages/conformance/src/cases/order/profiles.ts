import type { Profile } from "@halyard/core";
import { check, equal, rejectsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, failToWrite, MIB, multiplyAdd, PLANNED_FAILURE, ramp, sleep } from "../../harness/probes.ts";

interface TraceEvent {
  readonly ph: string;
  readonly name: string;
  readonly tid: number;
  readonly ts: number;
  readonly dur: number;
}

const spansOf = ({ trace }: Profile) => (trace.traceEvents as TraceEvent[]).filter(({ ph }) => ph === "X");
const callsOf = ({ rows }: Profile) => rows.map(({ name, calls }) => `${name}: ${calls}`).sort();

export const profileCases = topic("profiles", {
  "rows count the commands of the work alone, the slowest first, and the trace has a track for each stream": {
    needs: ["kernels:uint32"],
    async run(t) {
      const { device } = t;
      const [other, x, y] = [t.stream(), t.buffer(MIB), t.buffer(MIB)];
      device.stream.fill(y, 0);
      const profiling = device.profile(async () => {
        other.fill(x, 1);
        for (let time = 0; time < 3; time++) device.stream.launch(multiplyAdd, [MIB / 4], { a: 1, x, y });
        await sleep(1);
        other.write(x, ramp(8));
      });
      const profile = await profiling;
      await expectBytes(y.subBuffer(MIB - 4), 3);
      equal(callsOf(profile), ["fill: 1", "multiplyAdd: 3", "write: 1"], "the rows");
      const times = profile.rows.map(({ milliseconds }) => milliseconds);
      check(
        times.every((time, at) => time >= (times[at + 1] ?? 0)),
        `the times ${times} fall, and none is negative`,
      );
      check(/^multiplyAdd +3 /m.test(`${profile}`), "the table has a line for the kernel");
      const spans = spansOf(profile);
      equal(new Set(spans.map(({ tid }) => tid)).size, 2, "the count of tracks");
      const launches = spans.filter(({ name }) => name === "multiplyAdd");
      const follows = ({ ts, dur }: TraceEvent, at: number) => ts + dur <= (launches[at + 1]?.ts ?? Infinity) + 0.01;
      check(launches.every(follows), "one stream's launches follow each other");
    },
  },

  async "a replay's commands have rows of their own, and a host task takes its time"(t) {
    const { device } = t;
    const [a, b] = [t.buffer(8), t.buffer(8)];
    using graph = device.stream.capture(() => {
      device.stream.fill(a, 1);
      device.stream.copy(a, b);
    });
    const profile = await device.profile(() => {
      device.stream.replay(graph);
      device.stream.enqueue(() => sleep(30));
      device.stream.replay(graph);
    });
    equal(callsOf(profile), ["a host task: 1", "copy: 2", "fill: 2"], "the rows");
    const { milliseconds = 0 } = profile.rows.find(({ name }) => name === "a host task") ?? {};
    check(milliseconds > 0, "the task has a time");
  },

  async "a profile ends with work that throws, leaves failures to the stream, and is one at a time"(t) {
    const { device } = t;
    const [buffer, thrown] = [t.buffer(8), new Error("thrown by the work")];
    const failing = device.profile(() => {
      device.stream.fill(buffer, 1);
      throw thrown;
    });
    equal(await failing.catch((error) => error), thrown, "what it rejects with");
    const profile = await device.profile(async () => {
      failToWrite(device.stream, buffer);
      const second = device.profile(() => {});
      await rejectsCode("INVALID_ARGUMENT", second, "already");
    });
    equal(callsOf(profile), ["external work: 1"], "the rows");
    await rejectsCode("EXECUTION_FAILED", device.stream.synchronize(), PLANNED_FAILURE);
    equal((await device.profile(() => {})).rows, [], "the rows of no work");
  },

  async "a device can be closed in the middle of a profile"(t) {
    const device = await t.open();
    const profile = await device.profile(() => {
      device.stream.fill(device.allocate(MIB), 1);
      return device.close();
    });
    equal(callsOf(profile), ["fill: 1"], "the rows");
  },
});
