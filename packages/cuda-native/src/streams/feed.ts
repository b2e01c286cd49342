// Hands commands to one of the driver's streams, in order, without ever making a call that would block.

import type { Outcome } from "@halyard/core/plugin";
import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import { Marker, type Timeline } from "./event.ts";

/**
 * A command, as the calls that submit it. Where it cannot go on yet, it yields a promise and is resumed once that has
 * resolved. It may return the promise of its own end.
 */
export type Steps<Result = Outcome> = Generator<Promise<unknown>, Result, void>;

/**
 * The driver blocks its caller once about 1,000 entries are queued, so at most this many batches are. A call may make
 * two entries, and have an event behind it.
 */
const MAX_BATCHES = 3;
const CALLS_PER_BATCH = 100;

/** Commands normally reach the driver at once. One that has to wait starts a backlog, which later ones join. */
export class Feed {
  readonly context: Context;
  readonly id: Id;
  /** Resolves when the host has done its part of every read submitted so far, which the driver knows nothing of. */
  reads: Promise<void> | undefined;
  readonly #timeline: Timeline = { recorded: 0 };
  /** The end of each batch that may still be queued. */
  readonly #batches: Marker[] = [];
  #callsInBatch = 0;
  /** Resolves when the backlog's last command has been submitted. */
  #backlog: Promise<void> | undefined;
  /** Commands from the backlog have promised to tell of their end. The next marker tells for them all. */
  #unmarked: { readonly over: Promise<void>; readonly follow: (passed: Promise<void>) => void } | undefined;

  constructor(context: Context, id: Id) {
    this.context = context;
    this.id = id;
  }

  /** Whether some command has not been fully submitted. */
  get stalled(): boolean {
    return this.#backlog !== undefined;
  }

  /** Submits a command as far as it can go now, and the rest later. `doing` names it in errors. */
  run(doing: string, steps: Steps): Outcome {
    let turn = this.#backlog as Promise<unknown> | undefined;
    if (turn === undefined) {
      const step = this.context.attempt(doing, () => steps.next());
      if (step.done) return step.value;
      turn = step.value;
    }
    const submitted = this.#resume(doing, steps, turn);
    const backlog = submitted.then(() => {
      if (this.#backlog !== backlog) return;
      this.#backlog = undefined;
      this.#markUnmarked();
    });
    this.#backlog = backlog;
    return submitted.then(({ over }) => over);
  }

  /** Comes before each call that adds to the driver's queue. */
  *room(): Steps<void> {
    if (++this.#callsInBatch < CALLS_PER_BATCH) return;
    this.#callsInBatch = 0;
    this.#batches.push(this.mark());
    if (this.#batches.length < MAX_BATCHES) return;
    const oldest = this.#batches.shift() as Marker;
    try {
      if (!oldest.poll()) yield oldest.passed();
    } finally {
      oldest.destroy();
    }
  }

  /** Records an event behind what has been submitted. The caller destroys it. */
  mark(timing = false): Marker {
    const marker = new Marker(this.context, this.context.addon.record(this.id, timing), this.#timeline);
    this.#unmarked?.follow(this.#finishedAt(marker));
    this.#unmarked = undefined;
    return marker;
  }

  /** Resolves when all that has been submitted has finished. */
  drained(): Promise<void> {
    const marker = this.mark();
    const finished = this.#finishedAt(marker);
    marker.destroy();
    return finished;
  }

  dispose(): void {
    for (const marker of this.#batches) marker.destroy();
    this.context.addon.destroy(this.id);
  }

  /** Resolves once the command has been submitted or has failed. `over` is its outcome. */
  async #resume(doing: string, steps: Steps, turn: Promise<unknown>): Promise<{ over: Promise<void> }> {
    try {
      for (let waitingFor = turn; ; ) {
        await waitingFor;
        if (this.context.loss !== undefined) throw this.context.loss;
        const step = steps.next();
        if (step.done) return { over: step.value ?? this.#nextMarkerPassed() };
        waitingFor = step.value;
        this.#markUnmarked();
      }
    } catch (cause) {
      steps.return(undefined);
      const failure = this.context.explain(cause, doing);
      return { over: this.#nextMarkerPassed().then(() => Promise.reject(failure)) };
    }
  }

  #finishedAt(marker: Marker): Promise<void> {
    const { reads } = this;
    return marker.passed().then(() => reads);
  }

  #nextMarkerPassed(): Promise<void> {
    if (this.#unmarked === undefined) {
      let follow: (passed: Promise<void>) => void = () => {};
      const over = new Promise<void>((resolve) => {
        follow = resolve;
      });
      this.#unmarked = { over, follow };
    }
    return this.#unmarked.over;
  }

  #markUnmarked(): void {
    if (this.#unmarked === undefined) return;
    try {
      this.mark().destroy();
    } catch (cause) {
      this.#unmarked.follow(Promise.reject(this.context.lose(cause)));
      this.#unmarked = undefined;
    }
  }
}
