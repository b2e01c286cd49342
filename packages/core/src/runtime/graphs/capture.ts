import { HalyardError, toHalyardError } from "../../base/error.ts";
import type { DeviceQueue } from "../device/context.ts";
import type { Allocation } from "../memory/allocation.ts";
import type { Queue } from "../ordering/queue.ts";
import { type Recorder, recording } from "../ordering/recording.ts";
import type { Step } from "../ordering/work.ts";
import { CaptureMemory } from "./capture-memory.ts";
import { Graph } from "./graph.ts";

/** One call of `stream.capture`. */
export class Capture implements Recorder {
  readonly #queue: DeviceQueue;
  readonly #steps: Step[] = [];
  readonly #memory = new CaptureMemory();
  /** The graphs that are replayed inside it. */
  readonly #inner = new Map<Graph, object>();
  /** A call that gives a promise rejects, where nobody can await it, so the capture reports it again. */
  #refusal: HalyardError | undefined;

  private constructor(queue: DeviceQueue) {
    this.#queue = queue;
  }

  static run(queue: DeviceQueue, record: () => unknown): Graph {
    recording.current?.refuse("another capture");
    const capture = new Capture(queue);
    const { memory } = queue.owner;
    const { spare, temporaries } = capture.#memory;
    const holdSpare = (): Allocation[] => spare.map((storage) => memory.hold(storage));
    try {
      capture.#record(record);
    } catch (error) {
      for (const holder of holdSpare()) holder.dispose();
      throw error;
    }
    return new Graph(queue.owner, capture.#steps, { temporaries, holders: holdSpare(), inner: capture.#inner });
  }

  take(queue: Queue, step: Step): void {
    if (queue !== this.#queue) {
      this.#fail(`${step.label} went to another stream. Pass { stream } to a tensor's methods, and keep to one device`);
    }
    const { accesses } = step;
    for (const { range } of accesses) range.allocation.bind(queue);
    this.#steps.push(step);
  }

  /** Says that the steps of `graph` were taken. It lasts for as long as `handle` is reachable. */
  include(graph: Graph, handle: object): void {
    this.#inner.set(graph, handle);
  }

  refuse(label: string): never {
    this.#fail(`it records only launches, copies and fills, and got ${label}. Do that before it, or around replay()`);
  }

  setAside<T>(issue: () => T): T {
    this.#setActive(false);
    try {
      return issue();
    } finally {
      this.#setActive(true);
    }
  }

  #record(record: () => unknown): void {
    this.#setActive(true);
    try {
      const result = record();
      if (result instanceof Promise) {
        result.catch(() => {});
        if (this.#refusal === undefined) this.#fail("its function is async, but must issue every command at once");
      }
    } finally {
      this.#setActive(false);
    }
    if (this.#refusal !== undefined) throw this.#refusal;
    try {
      this.#memory.setSurvivorsApart();
    } catch (thrown) {
      throw toHalyardError(thrown, "OUT_OF_MEMORY", "stream.capture() has no room for what outlives it");
    }
  }

  #setActive(isActive: boolean): void {
    recording.current = isActive ? this : undefined;
    this.#queue.owner.memory.capture = isActive ? this.#memory : undefined;
  }

  #fail(problem: string): never {
    const refusal = new HalyardError("INVALID_ARGUMENT", `stream.capture() failed: ${problem}`);
    this.#refusal ??= refusal;
    throw refusal;
  }
}
