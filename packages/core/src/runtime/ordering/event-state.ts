import { type HalyardError, toHalyardError } from "../../base/error.ts";
import type { EventImpl } from "../../contract/stream.ts";
import type { DeviceContext, DeviceQueue } from "../device/context.ts";
import type { Command } from "./command.ts";
import { settleFairly } from "./turns.ts";
import { NO_ACCESSES, type Work } from "./work.ts";

/** What stands behind a DeviceEvent. Queues reach this and not the DeviceEvent, which can therefore be collected. */
export class EventState {
  readonly context: DeviceContext;
  readonly timing: boolean;
  readonly command: Command;
  /** The host's clock when core saw the event complete. */
  #overAtMs = 0;
  #event: EventImpl | undefined;
  #failure: HalyardError | undefined;
  #isOver = false;
  #listeners: (() => void)[] = [];
  /** The user holds the backend's event, and so does the command until it is over. */
  #holds = 2;
  #free: (() => void) | undefined;

  private constructor(queue: DeviceQueue, timing: boolean, work: (state: EventState) => Work) {
    const { log } = queue;
    this.context = queue.owner;
    this.timing = timing;
    this.command = queue.issue(work(this), (failure) => {
      this.#failure = failure ?? log.failure;
      this.#isOver = true;
      this.#overAtMs = timing ? performance.now() : 0;
      this.#notify();
      this.release();
    });
    if (timing) queue.want(this.command);
  }

  static record(queue: DeviceQueue, timing: boolean): EventState {
    return new EventState(queue, timing, (state) => ({
      kind: "record",
      label: "an event",
      accesses: NO_ACCESSES,
      timing,
      take(checkpoint) {
        checkpoint.hold();
        state.#event = checkpoint.event;
        state.#free = () => checkpoint.release();
        state.#notify();
      },
    }));
  }

  /** A foreign event becomes a command that waits for it, so that the rest of core need know of no other kind. */
  static wrap(context: DeviceContext, event: EventImpl, release: () => void): EventState {
    return context.withPrivateQueue({ failure: undefined }, (queue) => {
      const onDevice = queue.stream.waitFor !== undefined;
      return new EventState(queue, false, (state) => {
        state.#event = event;
        state.#free = () => {
          event.dispose?.();
          release();
        };
        const wait = { label: "a wait for a wrapped event", accesses: NO_ACCESSES };
        return onDevice ? { ...wait, kind: "wait", event } : { ...wait, kind: "host", run: () => event.completed() };
      });
    });
  }

  async recorded(): Promise<EventImpl> {
    while (this.#event === undefined) {
      if (this.#isOver) throw this.#failure;
      await this.#change();
    }
    return this.#event;
  }

  async over(): Promise<void> {
    this.command.queue.want(this.command);
    while (!this.#isOver) await this.#change();
    await new Promise<void>(settleFairly);
    if (this.#failure !== undefined) throw this.#failure;
  }

  async elapsedSince(start: EventState): Promise<number> {
    start.#holds++;
    this.#holds++;
    try {
      await Promise.all([start.over(), this.over()]);
      const [first, last] = await Promise.all([start.recorded(), this.recorded()]);
      return (await this.context.unlessLost(last.elapsedSince?.(first))) ?? this.#overAtMs - start.#overAtMs;
    } catch (thrown) {
      throw toHalyardError(thrown, "EXECUTION_FAILED", "elapsedSince failed");
    } finally {
      start.release();
      this.release();
    }
  }

  release(): void {
    if (--this.#holds === 0) this.#free?.();
  }

  #change(): Promise<void> {
    return new Promise((resolve) => this.#listeners.push(resolve));
  }

  #notify(): void {
    for (const listener of this.#listeners.splice(0)) listener();
  }
}
