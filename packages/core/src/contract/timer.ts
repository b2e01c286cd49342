import type { BackendTypes, StreamImpl } from "./stream.ts";

/** Times the commands of one profile, on the device's clock, at less cost than two events for each. */
export interface TimerImpl<T extends BackendTypes = BackendTypes> {
  /**
   * Starts a span at this point of the stream, and gives the function that ends it. Core calls that at once, after
   * one command or none, so spans never overlap. Neither call may make the host or the device wait.
   */
  start(stream: StreamImpl<T>): () => void;
  /**
   * Called once, last, when the timed commands have finished or the device was lost. Gives each span's start and end,
   * in the order of the calls of `start`, in milliseconds from any one moment. A time that was lost is NaN.
   */
  finish(): Promise<readonly (readonly [start: number, end: number])[]>;
}
