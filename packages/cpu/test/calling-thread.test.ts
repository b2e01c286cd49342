// The calling thread's side of a work queue, in one thread: the test plays the worker, and the event loop.

import { expect, test, vi } from "vitest";
import { CallingThread } from "../src/pool/calling-thread.ts";
import { WORK_QUEUE_BYTES, WorkQueue } from "../src/pool/work-queue.ts";

const WORKER = { threads: 2, keepsBrief: false };

/** A ring with jobs of these many one-unit chunks, each of which outlasts a slice. */
function setUp(...jobs) {
  const workQueue = new WorkQueue(new SharedArrayBuffer(WORK_QUEUE_BYTES));
  workQueue.busyRings = 1;
  for (const [slot, units] of jobs.entries()) {
    workQueue.post(0, slot, { routine: 1, argumentsAddress: 0, units, leastChunk: 1, briefChunk: 1 });
  }
  const turns = [];
  const hostDouble = { defer: (task) => turns.push(task) };
  const caller = new CallingThread({ host: hostDouble, workQueue, threads: 2, keepsBrief: true }, { onMessage() {} });
  const run = vi.fn(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2));
  caller.add(1, { run });
  caller.isAlone = false;
  const claimAsWorker = () => workQueue.claim(0, workQueue.ticketLimit(0), 1, WORKER, {});
  return { workQueue, caller, run, turns, claimAsWorker };
}

test("it wakes a worker for the job that it opened, as the program may now keep the thread", () => {
  const { workQueue, caller, run, turns } = setUp(1, 1);
  const { epoch } = workQueue;
  caller.work();
  turns.shift()();
  expect(run).toHaveBeenCalledOnce();
  expect(workQueue.epoch).not.toBe(epoch);
});

test.each([
  ["one thread can do", 1, false],
  ["it can share", 2, true],
])(
  "with nothing to take it stops asking for turns, and is told only of work to share: a job that %s",
  (_, units, hears) => {
    const { workQueue, caller, run, turns, claimAsWorker } = setUp(1, units);
    expect(claimAsWorker()).toBe(true);
    caller.work();
    turns.shift()();
    expect([run.mock.calls, turns]).toEqual([[], []]);
    expect(workQueue.complete(0, 1, 0)).toBe(hears);
  },
);
