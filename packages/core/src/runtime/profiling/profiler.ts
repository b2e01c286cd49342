import type { TimerImpl } from "../../contract/timer.ts";
import type { Timing } from "../ordering/command.ts";
import type { Queue } from "../ordering/queue.ts";
import type { Work } from "../ordering/work.ts";
import type { Span } from "./report.ts";

/** A command that runs from the start of one of the timer's spans to the end of the same or a later one. */
interface Timed extends Pick<Span, "name" | "track" | "grid"> {
  readonly first: number;
  last: number;
}

/** Times the commands that are issued to a device during one `profile`. */
export class Profiler implements Timing {
  readonly #timer: TimerImpl;
  readonly #commands: Timed[] = [];
  #spanCount = 0;
  #finished: Promise<Span[]> | undefined;

  constructor(timer: TimerImpl) {
    this.#timer = timer;
  }

  start({ name: track, stream }: Queue, work: Work): () => void {
    const { kind } = work;
    // A transfer with no accesses is part of a copy through the host, which is timed as a whole.
    if ((kind === "read" || kind === "write") && work.accesses.length === 0) return () => {};
    const stop = this.#timer.start(stream);
    const first = this.#spanCount++;
    const name = kind === "launch" ? work.kernelName : kind === "read" ? kind : work.label;
    const command = { name, track, grid: kind === "launch" ? work.grid : undefined, first, last: first };
    this.#commands.push(command);
    if (kind !== "host" && kind !== "external") return stop;
    // The user's code may issue other commands meanwhile, so it lies between two empty spans.
    stop();
    return () => {
      this.#timer.start(stream)();
      command.last = this.#spanCount++;
    };
  }

  /** Once all its commands are over. Calling it again gives the same. */
  finish(): Promise<Span[]> {
    this.#finished ??= this.#timer.finish().then((times) => {
      const spans = this.#commands.map(({ name, track, grid, first, last }): Span => {
        const startMs = times[first]?.[0] ?? Number.NaN;
        return { name, track, grid, startMs, milliseconds: Math.max((times[last]?.[1] ?? Number.NaN) - startMs, 0) };
      });
      return spans.filter(({ milliseconds }) => !Number.isNaN(milliseconds));
    });
    return this.#finished;
  }
}
