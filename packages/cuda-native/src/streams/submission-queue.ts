// Hands commands to one of the driver's streams, in order, without ever making a call that would block.

import type { Outcome } from "@halyard/core/plugin";
import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import { Fence, type Timeline } from "./fence.ts";
import { overdueTurn } from "./time-slice.ts";

/**
 * A command, as the calls that submit it. Where it cannot go on yet, it yields a promise and is resumed once that has
 * resolved. It may return the promise of its own end.
 */
export type Steps<Result = Outcome> = Generator<Promise<unknown>, Result, void>;

/** A command that could not be submitted in full when it was issued. */
interface DeferredCommand {
  /** Names it in errors. */
  readonly doing: string;
  readonly steps: Steps;
  /** What its first step yielded, if that step has run. */
  readonly blockedOn: Promise<unknown> | undefined;
  /** Takes the promise of its end. */
  readonly settle: (finished: Promise<void>) => void;
}

// The driver blocks its caller once about 1,000 entries are queued on a stream. One call makes at most two entries and
// has one event behind it, so these bound the queue at 3 × 100 × 3 entries.
const MAX_BATCHES = 3;
const CALLS_PER_BATCH = 100;

/** Commands normally reach the driver at once. One that has to wait starts a backlog, which later ones join. */
export class SubmissionQueue {
  readonly context: Context;
  /** The stream. */
  readonly id: Id;
  /** Resolves when every read so far has been copied from staging memory to its array, which no event can tell. */
  reads: Promise<void> | undefined;
  readonly #timeline: Timeline = { recorded: 0 };
  /** The end of each batch of calls that may still be in the driver's queue. */
  readonly #batches: Fence[] = [];
  #callsInBatch = 0;
  /** A set keeps its order, drops its first member in constant time, and may grow while a loop goes over it. */
  readonly #backlog = new Set<DeferredCommand>();
  /** Submitted commands of the backlog that have no fence behind them yet. The next one tells them all of their end. */
  readonly #unfenced: DeferredCommand["settle"][] = [];

  constructor(context: Context, id: Id) {
    this.context = context;
    this.id = id;
  }

  /** Whether some command has not been fully submitted. */
  get hasBacklog(): boolean {
    return this.#backlog.size > 0;
  }

  /** Submits a command as far as it can go now, and the rest later. `doing` names it in errors. */
  submit(doing: string, steps: Steps): Outcome {
    if (this.hasBacklog) return this.#defer(doing, steps, undefined);
    try {
      const step = steps.next();
      return step.done ? step.value : this.#defer(doing, steps, step.value);
    } catch (cause) {
      // A throw would tell core that none of the command is running, but its earlier calls may be.
      return this.#defer(doing, steps, Promise.reject(this.context.explain(cause, doing)));
    }
  }

  /** Waits for room in the driver's queue. It comes before each call that adds to that. */
  *reserveCall(): Steps<void> {
    if (++this.#callsInBatch < CALLS_PER_BATCH) return;
    this.#callsInBatch = 0;
    this.#batches.push(yield* this.fence());
    if (this.#batches.length < MAX_BATCHES) return;
    const oldest = this.#batches.shift() as Fence;
    try {
      if (!oldest.poll()) yield oldest.passed();
    } finally {
      oldest.destroy();
    }
  }

  /** Records an event behind what has been submitted, for the caller to destroy. It fails only with DEVICE_LOST. */
  *fence(timing = false): Steps<Fence> {
    for (let refusals = 0; ; refusals++) {
      try {
        return this.#record(timing);
      } catch (cause) {
        yield this.context.backOff(cause, refusals);
      }
    }
  }

  /** Gives a promise that resolves when all that has been submitted has finished. */
  *whenFinished(): Steps<Promise<void>> {
    const fence = yield* this.fence();
    const finished = this.#finishedAt(fence);
    fence.destroy();
    return finished;
  }

  dispose(): void {
    // Core disposes a stream only when its commands are over, so none needs a fence any more.
    this.#settleUnfenced(Promise.resolve());
    for (const fence of this.#batches) fence.destroy();
    this.context.addon.destroy(this.id);
  }

  #defer(doing: string, steps: Steps, blockedOn: Promise<unknown> | undefined): Promise<void> {
    return new Promise((settle) => {
      this.#backlog.add({ doing, steps, blockedOn, settle });
      if (this.#backlog.size === 1) void this.#submitBacklog();
    });
  }

  async #submitBacklog(): Promise<void> {
    for (const command of this.#backlog) {
      await this.#resume(command);
      if (this.#backlog.size === 1) await this.#fenceUnfenced();
      this.#backlog.delete(command);
    }
  }

  /** Resolves once the command has been submitted or has failed. */
  async #resume({ doing, steps, blockedOn, settle }: DeferredCommand): Promise<void> {
    try {
      for (let waitingFor = blockedOn ?? overdueTurn(); ; ) {
        // What this command waits for may itself wait for earlier commands to report their end.
        if (waitingFor !== undefined) await Promise.all([waitingFor, this.#fenceUnfenced()]);
        if (this.context.loss !== undefined) throw this.context.loss;
        const step = steps.next();
        if (step.done) return step.value === undefined ? void this.#unfenced.push(settle) : settle(step.value);
        waitingFor = step.value;
      }
    } catch (cause) {
      // This runs the command's `finally` blocks.
      steps.return(undefined);
      const failure = this.context.explain(cause, doing);
      this.#unfenced.push((finished) => settle(finished.then(() => Promise.reject(failure))));
    }
  }

  /** Never rejects: a lost device goes to the commands that waited for the fence. */
  async #fenceUnfenced(): Promise<void> {
    if (this.#unfenced.length === 0) return;
    try {
      await this.context.retry(() => {
        if (this.#unfenced.length > 0) this.#record(false).destroy();
      });
    } catch (loss) {
      if (this.#unfenced.length > 0) this.#settleUnfenced(Promise.reject(loss));
    }
  }

  #record(timing: boolean): Fence {
    const fence = new Fence(this.context, this.context.addon.record(this.id, timing), this.#timeline);
    if (this.#unfenced.length > 0) this.#settleUnfenced(this.#finishedAt(fence));
    return fence;
  }

  #settleUnfenced(finished: Promise<void>): void {
    for (const settle of this.#unfenced.splice(0)) settle(finished);
  }

  #finishedAt(fence: Fence): Promise<void> {
    const { reads } = this;
    return fence.passed().then(() => reads);
  }
}
