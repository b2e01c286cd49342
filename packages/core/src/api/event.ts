import { notInstance } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { EventImpl } from "../contract/stream.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import type { Command } from "../runtime/ordering/command.ts";
import { EventState } from "../runtime/ordering/event-state.ts";
import type { Device } from "./device.ts";
import { promised } from "./promised.ts";
import { deviceOf, INSPECT, notConstructible, publicClass } from "./unwrap.ts";

/** A point in a stream, from `stream.record()`. */
export class DeviceEvent implements Disposable {
  readonly #state: EventState;
  readonly #release: () => void;
  #disposed = false;

  private constructor(state: EventState) {
    if (state?.command === undefined) throw notConstructible("DeviceEvent", "stream.record");
    this.#state = state;
    this.#release = state.context.finalizers.add(this, state.release.bind(state));
  }

  /** @internal */
  static record(queue: DeviceQueue, timing: boolean): DeviceEvent {
    return new DeviceEvent(EventState.record(queue, timing));
  }

  /** @internal */
  static wrap(context: DeviceContext, event: EventImpl, release: () => void): DeviceEvent {
    return new DeviceEvent(EventState.wrap(context, event, release));
  }

  /** @internal What a stream waits for. */
  static commandOf(event: unknown): Command {
    return DeviceEvent.#stateOf(event, "event").command;
  }

  static #stateOf(event: unknown, name: string): EventState {
    if (typeof event !== "object" || event === null || !(#state in event))
      throw notInstance(name, "DeviceEvent", event);
    if (event.#disposed) throw new HalyardError("DISPOSED", `${name} was disposed`);
    event.#state.context.checkOpen();
    return event.#state;
  }

  /** The device that it belongs to. */
  get device(): Device {
    return deviceOf(this.#state.context);
  }

  /** The platform's own event. It resolves once the backend has recorded it. */
  get native(): Promise<unknown> {
    const native = (async () => (await DeviceEvent.#stateOf(this, "the event").recorded()).native)();
    // Debuggers and test reporters read every property, and handle no rejection.
    native.catch(() => {});
    return native;
  }

  /** True once the work before it is over, failed or not. Polling between event-loop turns is enough to get there. */
  query(): boolean {
    const { command } = DeviceEvent.#stateOf(this, "the event");
    command.queue.want(command);
    command.queue.poll();
    return command.retired;
  }

  /** Waits for the work before it. Rejects if any of that failed since the stream's last `synchronize()`. */
  synchronize(): Promise<void> {
    return promised(() => DeviceEvent.#stateOf(this, "the event").over());
  }

  /** The milliseconds from `start` to this event. Both must be of one device, and recorded with `timing`. */
  elapsedSince(start: DeviceEvent): Promise<number> {
    return promised(() => {
      const from = DeviceEvent.#stateOf(start, "start");
      const to = DeviceEvent.#stateOf(this, "the event");
      if (from.context !== to.context) {
        throw new HalyardError("INVALID_ARGUMENT", "elapsedSince takes two events of one Device, but got those of two");
      }
      if (!from.timing || !to.timing) {
        throw new HalyardError("INVALID_ARGUMENT", "elapsedSince takes two events from record({ timing: true })");
      }
      return to.elapsedSince(from);
    });
  }

  /** Releases the event. Waits that were already issued on it still hold. */
  dispose(): void {
    this.#disposed = true;
    this.#release();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  [INSPECT](): string {
    return `DeviceEvent(${this.device.name}, ${this.#state.command.retired ? "complete" : "pending"})`;
  }
}
publicClass(DeviceEvent, "DeviceEvent");
