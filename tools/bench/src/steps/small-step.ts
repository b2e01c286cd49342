// A step of 100 small launches, of four kernels. Each has tensors and a size of its own, and needs the one before.

import { type Device, openDevice, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { chainOn, chainRow } from "../cpu/chain.ts";
import { randomWholeFloats } from "../harness/data.ts";
import { type Gauge, HALYARD, type Row, type Trial, timeAtMost } from "../harness/suite.ts";
import { on, type PlatformName } from "./devices.ts";

const LAUNCHES = 100;
/** Launch i has this many points less i. */
const LONGEST = 306;

const ends = { x: input("float32", ["n"]), y: output("float32", ["n"]) };
const withWeights = { ...ends, w: input("float32", ["n"]) };
const shift = kernel({ ...ends, by: "float32" }, ({ x, y, by }, [i]) => y.set(i, x.at(i).add(by)));
const add = kernel(withWeights, ({ x, y, w }, [i]) => y.set(i, x.at(i).add(w.at(i))));
const atLeast = kernel(withWeights, ({ x, y, w }, [i]) => y.set(i, x.at(i).max(w.at(i))));
const negate = kernel(ends, ({ x, y }, [i]) => y.set(i, x.at(i).neg()));

const weightsOf = (launch: number) => randomWholeFloats(LONGEST - launch, launch + 1);

function plainLoop(): Float32Array {
  let values = weightsOf(0);
  for (let launch = 0; launch < LAUNCHES; launch++) {
    const before = values;
    values = weightsOf(launch).map((w, i) => {
      const x = before[i] as number;
      return [x + launch, x + w, Math.max(x, w), -x][launch % 4] as number;
    });
  }
  return values;
}

function stepOn(device: Device): { issue(): void; last: Tensor<"float32"> } {
  const { stream } = device;
  const floats = (values: Float32Array) => Tensor.from(values, { device, dtype: "float32" });
  let last = floats(weightsOf(0));
  const launches = Array.from({ length: LAUNCHES }, (_, launch) => {
    const w = floats(weightsOf(launch));
    const x = last.slice(0, 0, w.size);
    last = Tensor.empty([w.size], { device });
    return { x, y: last, w, n: w.size };
  });
  function issue(): void {
    for (let launch = 0; launch < LAUNCHES; launch++) {
      const { x, y, w, n } = launches[launch] as (typeof launches)[0];
      if (launch % 4 === 0) stream.launch(shift, [n], { x, y, by: launch });
      else if (launch % 4 === 1) stream.launch(add, [n], { x, y, w });
      else if (launch % 4 === 2) stream.launch(atLeast, [n], { x, y, w });
      else stream.launch(negate, [n], { x, y });
    }
  }
  return { issue, last };
}

/** Times the calls, and the microtasks in which a backend submits them. It does not time the wait that follows. */
function callingThreadOn(device: Device, replays: boolean): Trial {
  const { stream } = device;
  const { issue, last } = stepOn(device);
  const graph = stream.capture(issue);
  let elapsedMs = 0;
  return {
    async run() {
      const start = performance.now();
      if (replays) stream.replay(graph);
      else issue();
      await undefined;
      elapsedMs = performance.now() - start;
      await stream.synchronize();
    },
    elapsedMs: () => elapsedMs,
    result: () => last.read(),
  };
}

export function replayRow(platform: PlatformName, share: number): Row {
  const issuing = "issuing them";
  return {
    name: `replay-${platform}`,
    title: `The calling thread's time to replay 100 launches, ${platform}`,
    contenders: {
      [HALYARD]: on(platform, (device) => callingThreadOn(device, true)),
      [issuing]: on(platform, (device) => callingThreadOn(device, false)),
    },
    expected: () => ({ values: plainLoop() }),
    targets: [timeAtMost(share, issuing)],
  };
}

/** As many launches as the chain of one repeated launch has, to their result. */
export function variedRow(platform: PlatformName): Row {
  const { operations = 1, expected } = chainRow();
  const repeated = "a repeated one";
  const varied = (device: Device): Trial => {
    const { issue, last } = stepOn(device);
    const into = new Float32Array(last.size);
    return {
      run() {
        for (let done = 0; done < operations; done += LAUNCHES) issue();
        return last.read({ into });
      },
      result: () => into,
    };
  };
  return {
    name: `varied-${platform}`,
    title: `A launch with varied kernels, tensors and sizes, ${platform}`,
    operations,
    contenders: {
      [HALYARD]: on(platform, varied),
      [repeated]: on(platform, (device) => ({ ...chainOn(device, operations), expected })),
    },
    expected: () => ({ values: plainLoop() }),
    targets: [timeAtMost(2, repeated)],
  };
}

/** Of the whole step, with a wait after every hundred. */
export function millionReplays(platform: PlatformName): Gauge {
  return {
    name: `million-replays-${platform}`,
    title: `Growth of the process over a million replays, after the first tenth, ${platform}`,
    unit: "MiB",
    atMost: 16,
    async measure() {
      await using device = await openDevice(platform);
      const graph = device.stream.capture(stepOn(device).issue);
      let settledBytes = 0;
      for (let replay = 1; replay <= 1e6; replay++) {
        device.stream.replay(graph);
        if (replay % 100 === 0) await device.stream.synchronize();
        if (replay === 1e5) settledBytes = process.memoryUsage.rss();
      }
      return Math.max(process.memoryUsage.rss() - settledBytes, 0) / 2 ** 20;
    },
  };
}
