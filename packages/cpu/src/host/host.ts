import type { FromWorker, ToWorker } from "../pool/messages.ts";

/** How long the calling thread works before it gives the event loop a turn. */
export const SLICE_MILLISECONDS = 1;

/** A started worker. It does not keep the process alive unless told to. */
export interface Thread {
  post(message: ToWorker): void;
  /** Only where a process ends by itself. */
  keepAlive?(keep: boolean): void;
  terminate(): Promise<unknown> | undefined;
}

/** What a worker's owner hears of it. */
export interface ThreadListener {
  onMessage(message: FromWorker): void;
  /** The worker could not start, or has ended. `what` goes on from "a worker thread". */
  onEnd(what: string, cause?: unknown): void;
}

/** All that differs between Node and a browser. */
export interface Host {
  cores(): number;
  /** Whether workers can share memory with this thread. */
  canShareMemory(): boolean;
  /** Whether this thread may take a worker's place. A page's has frames to draw. */
  readonly lendsThread: boolean;
  startThread(listener: ThreadListener): Promise<Thread>;
  /** Calls `task` once the event loop has had a turn. */
  defer(task: () => void): void;
  /** Copies between disjoint arrays of one length, at full speed also where `set` is slow. */
  copyBytes?(source: Uint8Array, destination: Uint8Array): void;
}
