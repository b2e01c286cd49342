import { once } from "node:events";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Contender } from "../harness/suite.ts";

/** The contenders that stand for the machine's limit. */
export const COPY_BANDWIDTH = "copy bandwidth";
export const READ_BANDWIDTH = "read bandwidth";

/** What a thread of copy-thread.ts does. `check` gives 0 if the last of the others did its job. */
export type Command = "copy" | "read" | "check";

function onEveryCore(command: Command, byteLength: number): Contender {
  return () => {
    const threads = availableParallelism();
    const workerData = Math.round(byteLength / threads);
    const workers = Array.from(
      { length: threads },
      () => new Worker(new URL("copy-thread.js", import.meta.url), { workerData }),
    );
    const ask = (message: Command): Promise<number[]> =>
      Promise.all(
        workers.map(async (worker) => {
          worker.postMessage(message);
          return (await once(worker, "message"))[0];
        }),
      );
    return {
      threads,
      run: () => ask(command),
      result: () => ask("check"),
      expected: () => ({ values: new Uint8Array(threads) }),
    };
  };
}

/** Moves `trafficBytes` over the memory bus, half read and half written, with a `memcpy` on every core. */
export const plainCopy = (trafficBytes: number): Contender => onEveryCore("copy", trafficBytes / 2);

/** Reads `trafficBytes`, with a `memchr` on every core. */
export const plainRead = (trafficBytes: number): Contender => onEveryCore("read", trafficBytes);
