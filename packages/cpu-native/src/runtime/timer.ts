import type { TimerImpl } from "@halyard/core/plugin";
import type { Addon, Id } from "./addon.ts";
import type { Pool } from "./pool.ts";
import type { NativeStream, NativeTypes } from "./stream.ts";

/** The threads note the times as they pass, and wake nobody. */
export class NativeTimer implements TimerImpl<NativeTypes> {
  readonly #addon: Addon;
  readonly #id: Id;

  constructor({ addon, id }: Pool) {
    this.#addon = addon;
    this.#id = addon.createTimer(id);
  }

  start({ id }: NativeStream): () => void {
    const stamp = () => this.#addon.stamp(id, this.#id);
    stamp();
    return stamp;
  }

  async finish(): Promise<[number, number][]> {
    const times = this.#addon.readTimer(this.#id);
    this.#addon.destroy(this.#id);
    const spans: [number, number][] = [];
    for (let at = 0; at < times.length; at += 2) spans.push([times[at] as number, times[at + 1] as number]);
    return spans;
  }
}
