import { type Device, type DeviceOptions, HalyardError, openDevice } from "@halyard/core";
import { equal, Mismatch } from "./assert.ts";
import { has, skipReason } from "./capabilities.ts";
import { type Case, fullName } from "./case.ts";
import { CaseContext, type DeviceSource, Skip } from "./context.ts";
import { Random } from "./random.ts";

/** What to test, and how. The platforms must have been registered. */
export interface ConformanceOptions {
  /** The device under test, as `openDevice` takes it. */
  device: string;
  /** Given to `openDevice` whenever the kit opens that device. */
  deviceOptions?: DeviceOptions;
  /** The other end of cross-device cases, opened with no options. The default is `device`, opened once more. */
  secondDevice?: string;
  /** Runs only the cases whose "topic: name" holds this text, in any letter case, or matches this pattern. */
  filter?: string | RegExp;
  /** Chooses the random data, programs and kernels. The default is 1. */
  seed?: number;
  /** How long one case may take before it fails as hung. The default is 120,000. */
  timeoutMs?: number;
}

/** How a case ended. */
export type Verdict =
  | { readonly status: "passed" }
  | { readonly status: "skipped"; readonly reason: string }
  | { readonly status: "failed"; readonly error: unknown };

const LONGEST_TIMER_MS = 2 ** 31 - 1;

function checkWhole(name: string, value: number, low: number, high: number): number {
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  const message = `${name} must be a whole number from ${low} to ${high}, but is ${String(value)}`;
  throw new HalyardError("INVALID_ARGUMENT", message);
}

/** Runs cases one at a time. Opening a GPU and compiling for it is slow, so they share devices until one fails. */
export class Session implements DeviceSource {
  readonly seed: number;
  readonly #timeoutMs: number;
  readonly #options: ConformanceOptions;
  #first: Promise<Device> | undefined;
  #second: Promise<Device> | undefined;

  constructor(options: ConformanceOptions) {
    if (typeof options?.device !== "string") {
      throw new HalyardError("INVALID_ARGUMENT", 'options.device must name the device to test, such as "cpu"');
    }
    this.#options = options;
    this.seed = checkWhole("the seed", options.seed ?? 1, 0, 2 ** 32 - 1);
    this.#timeoutMs = checkWhole("the timeout", options.timeoutMs ?? 120_000, 1, LONGEST_TIMER_MS);
  }

  /** The cases that pass the filter. None is an error, lest a misspelt filter look like success. */
  select(cases: readonly Case[]): Case[] {
    const { filter = "" } = this.#options;
    const selected = cases.filter((entry) =>
      filter instanceof RegExp
        ? fullName(entry).search(filter) >= 0
        : fullName(entry).toLowerCase().includes(String(filter).toLowerCase()),
    );
    if (selected.length > 0) return selected;
    const topics = [...new Set(cases.map(({ topic }) => topic))].join(", ");
    throw new HalyardError("INVALID_ARGUMENT", `no case matches the filter "${filter}"; the topics are: ${topics}`);
  }

  first(): Promise<Device> {
    this.#first ??= this.open(undefined);
    return this.#first;
  }

  second(): Promise<Device> {
    const { secondDevice } = this.#options;
    this.#second ??= secondDevice === undefined ? this.open(undefined) : openDevice(secondDevice);
    return this.#second;
  }

  open(options: DeviceOptions | undefined): Promise<Device> {
    return openDevice(this.#options.device, { ...this.#options.deviceOptions, ...options });
  }

  /** Never rejects. */
  async run(entry: Case): Promise<Verdict> {
    let context: CaseContext | undefined;
    const attempt = async (): Promise<Verdict> => {
      context = new CaseContext(await this.first(), this, new Random(this.seed, fullName(entry)));
      return this.#attempt(entry, context);
    };
    try {
      return await this.#withinTimeout(attempt(), `"${fullName(entry)}"`);
    } catch (error) {
      // The case or its devices may be hung, so nothing waits for them, and the next case opens its own.
      void Promise.allSettled([context?.finish(), this.#closeShared()]);
      return { status: "failed", error };
    }
  }

  close(): Promise<void> {
    return this.#withinTimeout(this.#closeShared(), "closing the devices");
  }

  async #attempt(entry: Case, context: CaseContext): Promise<Verdict> {
    let verdict: Verdict = { status: "passed" };
    try {
      const missing = entry.needs.find((capability) => !has(context.device, capability));
      if (missing !== undefined) context.skip(skipReason(context.device, missing));
      await entry.run(context);
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
      verdict = { status: "skipped", reason: error.message };
    }
    await context.finish();
    for (const device of await Promise.all([this.#first, this.#second])) {
      await device?.synchronize();
      equal(device?.memoryStats().liveAllocations ?? 0, 0, "the number of allocations left behind");
    }
    return verdict;
  }

  async #closeShared(): Promise<void> {
    const opening = [this.#first, this.#second];
    this.#first = this.#second = undefined;
    await Promise.allSettled(opening.map(async (device) => (await device)?.close()));
  }

  async #withinTimeout<T>(work: Promise<T>, what: string): Promise<T> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const timeout = new Promise<never>((_, reject) => {
      const hung = new Mismatch(`${what} did not finish within ${this.#timeoutMs} ms`);
      timer = setTimeout(reject, this.#timeoutMs, hung);
    });
    try {
      return await Promise.race([work, timeout]);
    } finally {
      clearTimeout(timer);
    }
  }
}
