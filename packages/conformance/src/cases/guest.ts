import { kernel, loop, output, variable, when } from "@halyard/core/kernel";
import { check } from "../harness/assert.ts";
import { topic } from "../harness/case.ts";
import { eventually, expectWorking, keepBusy, sleep } from "../harness/probes.ts";

/** Spends time in proportion to its grid. Some software drivers cut long loops short, so the loop stays small. */
const spin = kernel(
  { rounds: "int32", rare: output("uint32") },
  ({ rounds, rare }, [i]) => {
    const state = variable("uint32", i.cast("uint32"));
    loop(0, rounds, () => state.set(state.get().mul(1664525).xor(state.get().shr(7)).add(1)));
    when(state.get().eq(12345), () => rare.set(0, state.get()));
  },
  { name: "spin" },
);

const LONG_KERNEL_MS = 300;
const MAX_POINTS = 2 ** 31 - 1;

export const guestCases = topic("good guest", {
  "a 10 ms timer keeps firing while a 300 ms kernel is awaited": {
    needs: ["kernels"],
    async run(t) {
      const { stream } = t.device;
      const rare = t.buffer(4);
      await t.device.prepare(spin);
      let ticks = 0;
      const timer = setInterval(() => ticks++, 10);
      t.own({ [Symbol.dispose]: () => clearInterval(timer) });
      // On a crowded machine the whole process can stall, so one silent launch is not yet a verdict.
      for (let points = 16, silentLaunches = 0; ; ) {
        const start = performance.now();
        ticks = 0;
        stream.launch(spin, [points], { rounds: 4000, rare });
        await stream.synchronize();
        const elapsed = performance.now() - start;
        if (ticks >= 5 && (elapsed >= LONG_KERNEL_MS || points === MAX_POINTS)) return;
        if (elapsed >= LONG_KERNEL_MS) {
          check(++silentLaunches < 3, `the timer fires more than ${ticks} times in ${Math.round(elapsed)} ms`);
        } else if (points === MAX_POINTS) {
          t.skip(`the largest grid takes only ${Math.round(elapsed)} ms`);
        } else {
          points = Math.min(Math.ceil(points * Math.min((1.2 * LONG_KERNEL_MS) / elapsed, 8)), MAX_POINTS);
        }
      }
    },
  },

  async "polling between turns of the event loop is enough to finish work"(t) {
    const stream = t.stream();
    keepBusy(stream);
    await eventually(() => stream.query(), "stream.query() becomes true");
    keepBusy(stream);
    const event = t.own(stream.record());
    await eventually(() => event.query(), "event.query() becomes true");
  },

  async "an idle device uses no CPU"(t) {
    const cpuUsage = globalThis.process?.cpuUsage;
    if (cpuUsage === undefined) return t.skip("this runtime does not tell its CPU time");
    await expectWorking(t.device);
    // Compilers and the collector work in the background for a while, so this waits for quiet. It takes several
    // intervals in a row, as a crowded machine can starve a polling thread for the whole of one.
    for (let [quiet, busy] = [0, 0]; quiet < 5; ) {
      const before = cpuUsage();
      await sleep(100);
      const { user, system } = cpuUsage(before);
      const busyMs = (user + system) / 1000;
      quiet = busyMs < 3 ? quiet + 1 : 0;
      check(quiet > 0 || ++busy < 25, `the process uses under 3 ms of CPU in 100 ms, not ${busyMs} ms`);
    }
  },
});
