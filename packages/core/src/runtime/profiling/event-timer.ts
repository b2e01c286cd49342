import type { EventImpl, StreamImpl } from "../../contract/stream.ts";
import type { TimerImpl } from "../../contract/timer.ts";
import type { DeviceContext } from "../device/context.ts";

interface Moment {
  readonly event: EventImpl;
  /** The host's clock when core saw it complete. */
  readonly seenMs: Promise<number>;
}

/** The timer of a backend that has none: two timing events for each span. */
export class EventTimer implements TimerImpl {
  readonly #context: DeviceContext;
  readonly #spans: Moment[][] = [];

  constructor(context: DeviceContext) {
    this.#context = context;
  }

  start(stream: StreamImpl): () => void {
    const span: Moment[] = [];
    const mark = (): void => {
      const event = stream.record({ timing: true });
      const seenMs = new Promise((resolve) => resolve(event.completed())).then(() => performance.now());
      seenMs.catch((reason) => this.#context.queue.onTrackingFailed(reason));
      span.push({ event, seenMs });
    };
    this.#spans.push(span);
    mark();
    return mark;
  }

  async finish(): Promise<[number, number][]> {
    const moments = this.#spans.flat();
    try {
      const onHost = await this.#context.unlessLost(Promise.all(moments.map(({ seenMs }) => seenMs)));
      const origin = moments[0]?.event as EventImpl;
      const onDevice = await this.#context.unlessLost(
        Promise.all(moments.map(({ event }) => event.elapsedSince?.(origin))),
      );
      // One clock must serve for all.
      const times = (onDevice.includes(undefined) ? onHost : (onDevice as number[])).values();
      return this.#spans.map((span) => span.map(() => times.next().value) as [number, number]);
    } finally {
      for (const { event } of moments) event.dispose?.();
    }
  }
}
