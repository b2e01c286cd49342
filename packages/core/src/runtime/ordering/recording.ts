// While a stream is captured, queues hand their work to the capture instead. There is one at most, as it is synchronous.

import type { Queue } from "./queue.ts";
import type { Step } from "./work.ts";

export interface Recorder {
  take(queue: Queue, step: Step): void;
  /** Throws for work that no graph can hold. `label` names it. */
  refuse(label: string): never;
  /** Lets `issue` do its work at once, and allocate, as if there were no capture. */
  setAside<T>(issue: () => T): T;
}

export const recording: { current: Recorder | undefined } = { current: undefined };

/** For work that is no part of what the user asked to record. */
export function unrecorded<T>(issue: () => T): T {
  return recording.current === undefined ? issue() : recording.current.setAside(issue);
}
