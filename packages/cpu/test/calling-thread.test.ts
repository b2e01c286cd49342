// The calling thread's side of a board, in one thread: the test plays the worker, and the event loop.

import { expect, test, vi } from "vitest";
import { BOARD_BYTES, Board } from "../src/pool/board.ts";
import { CallingThread } from "../src/pool/calling-thread.ts";

const WORKER = { threads: 2, keepsBrief: false };

/** A lane with jobs of these many one-unit chunks, each of which outlasts a slice. */
function setUp(...jobs) {
  const board = new Board(new SharedArrayBuffer(BOARD_BYTES));
  board.busyLanes = 1;
  for (const [slot, units] of jobs.entries()) {
    board.post(0, slot, { routine: 1, argumentsAddress: 0, units, leastChunk: 1, briefChunk: 1 });
  }
  const turns = [];
  const hostDouble = { defer: (task) => turns.push(task) };
  const caller = new CallingThread({ host: hostDouble, board, threads: 2, keepsBrief: true }, { onMessage() {} });
  const run = vi.fn(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2));
  caller.add(1, { run });
  caller.isAlone = false;
  const claimAsWorker = () => board.claim(0, board.ticketLimit(0), 1, WORKER, {});
  return { board, caller, run, turns, claimAsWorker };
}

test("it wakes a worker for the job that it opened, as the program may now keep the thread", () => {
  const { board, caller, run, turns } = setUp(1, 1);
  const { epoch } = board;
  caller.work();
  turns.shift()();
  expect(run).toHaveBeenCalledOnce();
  expect(board.epoch).not.toBe(epoch);
});

test.each([
  ["one thread can do", 1, false],
  ["it can share", 2, true],
])(
  "with nothing to take it stops asking for turns, and is told only of work to share: a job that %s",
  (_, units, hears) => {
    const { board, caller, run, turns, claimAsWorker } = setUp(1, units);
    expect(claimAsWorker()).toBe(true);
    caller.work();
    turns.shift()();
    expect([run.mock.calls, turns]).toEqual([[], []]);
    expect(board.complete(0, 1, 0)).toBe(hears);
  },
);
