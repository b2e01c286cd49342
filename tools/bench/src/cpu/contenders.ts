import { availableParallelism } from "node:os";
import { type Device, openDevice } from "@halyard/core";
import "@halyard/cpu";
import type { Contender, Work } from "../harness/suite.ts";

/** Halyard on the cpu device as it opens by default, with a thread for each core. */
export function onCpu(setUp: (device: Device) => Work): Contender {
  return async () => ({ threads: availableParallelism(), ...setUp(await openDevice("cpu")) });
}

/** Plain JavaScript. `setUp` gives one run, which returns its result. */
export function plain(setUp: () => () => ArrayLike<number>): Contender {
  return () => {
    const work = setUp();
    let latest: ArrayLike<number>;
    return {
      threads: 1,
      run() {
        latest = work();
      },
      result: () => latest,
    };
  };
}
