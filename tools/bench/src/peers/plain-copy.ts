import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Trial } from "../harness/suite.ts";

/** The contender that stands for the machine's limit. */
export const COPY_BANDWIDTH = "copy bandwidth";

/** Moves `trafficBytes` over the memory bus, half read and half written, with a `memcpy` on every core. */
export function plainCopy(trafficBytes: number) {
  return (): Trial => {
    const threads = availableParallelism();
    const workerData = Math.round(trafficBytes / 2 / threads);
    const workers = Array.from(
      { length: threads },
      () => new Worker(new URL("copy-thread.js", import.meta.url), { workerData }),
    );
    const ask = (command: "copy" | "compare"): Promise<number[]> =>
      Promise.all(
        workers.map(async (worker) => {
          worker.postMessage(command);
          return (await once(worker, "message"))[0];
        }),
      );
    return {
      threads,
      run: () => ask("copy"),
      result: () => ask("compare"),
      expected: () => ({ values: new Uint8Array(threads) }),
    };
  };
}
