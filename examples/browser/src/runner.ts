import { type Device, type DeviceImage, openDevice } from "@halyard/core";
import { EFFECTS, type EffectName, explain, run, upload } from "./device.ts";
import type { Picture } from "./input/picture.ts";
import {
  canvasOf,
  type Platform,
  showAbsent,
  showDevice,
  showFailure,
  showProblem,
  showTime,
  showWorking,
} from "./view/card.ts";
import { setGenerated } from "./view/code.ts";

/** What the visitor wants to see. */
export interface Job {
  readonly picture: Picture;
  readonly effect: EffectName;
  /** Whether it is the camera's next frame, with nothing else changed. */
  readonly continues: boolean;
}

/** After this, the card says that the device is silent. It is still used if it opens later. */
const PATIENCE_MS = 4000;
/** A time is the lower median of several runs, as many as the budget allows. Two keep a cold first run out of it. */
const MIN_RUNS = 2;
const MAX_RUNS = 5;
const TIMING_BUDGET_MS = 200;

/** Keeps one platform's device open, runs jobs on it, and fills in its card. */
export class Runner {
  readonly #platform: Platform;
  readonly #onSettled: () => void;
  #device: Device | undefined;
  #state: "closed" | "opening" | "settled" = "closed";
  #uploaded: { picture: Picture; photo: DeviceImage } | undefined;
  #finished: { job: Job; pixels: Uint8ClampedArray } | undefined;
  #timesMs: number[] = [];

  /** `onSettled` hears when the device has opened, has failed to, or has been waited for long enough. */
  constructor(platform: Platform, onSettled: () => void) {
    this.#platform = platform;
    this.#onSettled = onSettled;
  }

  get isOpening(): boolean {
    return this.#state === "opening";
  }

  /** Opens the device, at first and after a failure. Nothing awaits this, as a browser may never answer. */
  async open(): Promise<void> {
    if (this.#state !== "closed") return;
    this.#state = "opening";
    const settle = (): void => {
      this.#state = "settled";
      this.#onSettled();
    };
    const timer = setTimeout(() => {
      showProblem(this.#platform, "The browser has not answered. This device will join in if it does.");
      settle();
    }, PATIENCE_MS);
    try {
      this.#device = await openDevice(this.#platform);
      showDevice(this.#platform, this.#device.info);
    } catch {
      showAbsent(this.#platform);
    }
    clearTimeout(timer);
    settle();
  }

  /** Dims a result that is about to be replaced. */
  expect(job: Job): void {
    if (this.#device !== undefined && job !== this.#finished?.job) showWorking(this.#platform);
  }

  /** Gives the job's pixels, unless there is no device, it fails, or the job stops being wanted. */
  async run(job: Job, isWanted: () => boolean): Promise<Uint8ClampedArray | undefined> {
    const device = this.#device;
    if (device === undefined || !isWanted()) return undefined;
    if (job === this.#finished?.job) return this.#finished.pixels;
    try {
      const pixels = await this.#measure(job, this.#photoOf(device, job.picture), isWanted);
      this.#finished = pixels && { job, pixels };
      return pixels;
    } catch (error) {
      showFailure(this.#platform, error);
      this.#device = this.#uploaded = this.#finished = undefined;
      this.#state = "closed";
      void device.close();
      return undefined;
    }
  }

  /** A picture stays on the device while the visitor tries kernels on it. */
  #photoOf(device: Device, picture: Picture): DeviceImage {
    if (this.#uploaded?.picture !== picture) {
      this.#uploaded?.photo.dispose();
      this.#uploaded = { picture, photo: upload(device, picture) };
    }
    return this.#uploaded.photo;
  }

  async #measure(job: Job, photo: DeviceImage, isWanted: () => boolean): Promise<Uint8ClampedArray | undefined> {
    const effect = EFFECTS[job.effect];
    const continues = job.continues && this.#finished?.job.effect === job.effect;
    if (!continues) {
      // This also keeps compiling out of the times.
      setGenerated(this.#platform, job.effect, await explain(effect, photo));
      this.#timesMs = [];
    }
    const deadline = performance.now() + (continues ? 0 : TIMING_BUDGET_MS);
    while (isWanted()) {
      const { pixels, milliseconds } = await run(effect, photo, canvasOf(this.#platform));
      this.#timesMs = [...this.#timesMs, milliseconds].slice(-MAX_RUNS);
      if (this.#timesMs.length < (performance.now() < deadline ? MAX_RUNS : MIN_RUNS)) continue;
      const sorted = this.#timesMs.toSorted((a, b) => a - b);
      if (isWanted()) showTime(this.#platform, sorted[(sorted.length - 1) >> 1] as number);
      return pixels;
    }
    return undefined;
  }
}
