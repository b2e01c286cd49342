import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../src/harness/service.ts";
import { HALYARD, Unavailable } from "../src/harness/suite.ts";

/** A test double for a contender: it counts its runs, and claims the time that it is given. */
function counter(claimedMs, overrides = (_runs) => ({})) {
  return () => {
    let runs = 0;
    const run = async () => {
      runs++;
      await sleep(1);
    };
    return { threads: 1, run, result: () => [runs], elapsedMs: () => claimedMs, ...overrides(() => runs) };
  };
}

function missing() {
  throw new Unavailable("no such thing here");
}

function blocking() {
  const run = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  return { run, result: () => [], expected: () => ({ values: [] }) };
}

const row = (name, contenders, rest = {}) => ({
  name,
  title: name,
  contenders,
  expected: (runs) => ({ values: [runs] }),
  targets: [],
  ...rest,
});

export const suite = {
  rows: [
    row(
      "mixed",
      {
        [HALYARD]: counter(20),
        slower: counter(60),
        wrong: counter(1, () => ({ result: () => [0] })),
        "wrong later": counter(1, (runs) => ({ result: () => [Math.min(runs(), 2)] })),
        crashing: counter(1, () => ({ run: () => process.exit(3) })),
        missing,
        "left out": counter(1),
      },
      { operations: 10 },
    ),
    row("no device", { [HALYARD]: missing, slower: counter(60) }),
    row("blocking", { [HALYARD]: blocking }, { watchStalls: true }),
    row(
      "headline",
      { [HALYARD]: counter(20), "TensorFlow.js": counter(90), "jax-js": counter(50), NumPy: counter(10) },
      { title: "Matrix product, 1024³" },
    ),
  ],
  gauges: [{ name: "answer", title: "answer", unit: "kB", measure: async () => 42 }],
};

if (process.argv[1].endsWith("sample-suite.mjs")) serve(async () => suite);
