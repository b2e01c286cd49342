// How far a backend stream has got. Backend events are dear, so one is recorded only when something needs it.

import type { EventImpl, StreamImpl } from "../../contract/stream.ts";

/** The end of a run of submissions. It is open, taking in more of them, until an event is recorded there. */
export class Checkpoint {
  position = 0;
  event: EventImpl | undefined;
  next: Checkpoint | undefined;
  #holds = 1;

  /** Keeps the event until a matching `release`. */
  hold(): void {
    this.#holds++;
  }

  release(): void {
    if (--this.#holds === 0) this.event?.dispose?.();
  }
}

/** The fate of the submissions that returned one promise. */
export interface Promised {
  readonly promise: Promise<void>;
  position: number;
  state: "pending" | "fulfilled" | "rejected";
  reason?: unknown;
}

export interface ProgressListener {
  onProgress(): void;
  /** An event could not be recorded or awaited, so nothing more can be known of the stream. */
  onTrackingFailed(reason: unknown): void;
}

export class Progress {
  /** Submissions are numbered from 1. */
  submitted = 0;
  finished = 0;
  /** The checkpoint of the last submission. */
  latest = new Checkpoint();
  /** The promise of the last submission that had one. */
  promised: Promised | undefined;
  readonly #stream: StreamImpl;
  readonly #listener: ProgressListener;
  #oldest = this.latest;
  readonly #watched = new Set<Checkpoint>();
  #followScheduled = false;

  constructor(stream: StreamImpl, listener: ProgressListener) {
    this.#stream = stream;
    this.#listener = listener;
  }

  get watching(): boolean {
    return this.#watched.size > 0;
  }

  /** Counts one thing that was handed to the backend. */
  count(): void {
    if (this.latest.event !== undefined) {
      this.latest.next = new Checkpoint();
      this.latest = this.latest.next;
    }
    this.latest.position = ++this.submitted;
  }

  /** Takes the last submission's promise. */
  track(promise: Promise<void>): Promised {
    if (this.promised?.promise === promise && this.promised.state === "pending") {
      this.promised.position = this.submitted;
      return this.promised;
    }
    const promised: Promised = { promise, position: this.submitted, state: "pending" };
    this.promised = promised;
    promise.then(
      () => {
        promised.state = "fulfilled";
        this.#reach(promised.position);
        this.#listener.onProgress();
      },
      (reason) => {
        promised.state = "rejected";
        promised.reason = reason;
        this.#listener.onProgress();
      },
    );
    return promised;
  }

  /** Records an event for a user, as a submission of its own. */
  record(timing: boolean): Checkpoint {
    const event = this.#stream.record({ timing });
    this.count();
    this.latest.event = event;
    return this.latest;
  }

  /** The event at an unfinished checkpoint, which closes it. */
  eventAt(checkpoint: Checkpoint): EventImpl {
    checkpoint.event ??= this.#stream.record({ timing: false });
    return checkpoint.event;
  }

  poll(): void {
    if (this.finished < this.submitted && this.#stream.idle) this.#reach(this.submitted);
  }

  /** Makes sure that the listener hears when `position`, in `checkpoint`, has finished. */
  watch(position: number, checkpoint: Checkpoint): void {
    if (position <= this.finished || this.#watched.has(checkpoint)) return;
    if (checkpoint.event === undefined && this.#promises(position)) return;
    try {
      const completed = Promise.resolve(this.eventAt(checkpoint).completed());
      checkpoint.hold();
      this.#watched.add(checkpoint);
      completed.then(
        () => this.#endWatch(checkpoint),
        (reason) => {
          this.#listener.onTrackingFailed(reason);
          this.#endWatch(checkpoint);
        },
      );
    } catch (reason) {
      this.#listener.onTrackingFailed(reason);
    }
  }

  /** Watches the end of the present burst of submissions, so that memory comes back though nobody awaits the work. */
  follow(): void {
    if (this.#followScheduled || this.watching || this.finished === this.submitted) return;
    this.#followScheduled = true;
    queueMicrotask(() => {
      this.#followScheduled = false;
      if (!this.watching) this.watch(this.submitted, this.latest);
    });
  }

  /** After a device loss: everything counts as finished, though the backend may never say so. */
  abandon(): void {
    this.#reach(this.submitted);
    for (const checkpoint of this.#watched) this.#endWatch(checkpoint);
  }

  #reach(position: number): void {
    if (position <= this.finished) return;
    this.finished = position;
    while (this.#oldest.event !== undefined && this.#oldest.position <= position) {
      const passed = this.#oldest;
      if (passed === this.latest) this.latest = new Checkpoint();
      this.#oldest = passed.next ?? this.latest;
      passed.next = undefined;
      passed.release();
    }
  }

  #promises(position: number): boolean {
    return this.promised?.state === "pending" && this.promised.position >= position;
  }

  #endWatch(checkpoint: Checkpoint): void {
    if (!this.#watched.delete(checkpoint)) return;
    this.#reach(checkpoint.position);
    checkpoint.release();
    this.#listener.onProgress();
  }
}
