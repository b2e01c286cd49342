import { availableParallelism } from "node:os";
import { type Device, openDevice } from "@halyard/core";
import "@halyard/cpu";
import type { Contender, Work } from "../harness/suite.ts";

/** A contender whose work another suite can run, unchanged, on another device. */
export type OnDevice = Contender & { readonly setUp: (device: Device) => Work };

/** Halyard on the cpu device as it opens by default, with a thread for each core. */
export function onCpu(setUp: (device: Device) => Work): OnDevice {
  const contender = async () => ({ threads: availableParallelism(), ...setUp(await openDevice("cpu")) });
  return Object.assign(contender, { setUp });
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
