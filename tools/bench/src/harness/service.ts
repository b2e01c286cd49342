import { Stopwatch } from "./stopwatch.ts";
import type { Suite, Trial } from "./suite.ts";

/** Names a row or a gauge to another process. */
export interface Address {
  readonly suite: string;
  readonly name: string;
}

/** What a contender's process does for the benchmark's. */
export type Service = ReturnType<typeof createService>;

/** A call of the service. */
export interface Request {
  readonly method: keyof Service;
  readonly argument: unknown;
}

/** The answer to a {@link Request}. */
export type Reply = { readonly value: unknown } | { readonly error: string; readonly unavailable: boolean };

function createService(load: (suite: string) => Promise<Suite>) {
  let trial: Trial | undefined;
  let stopwatch: Stopwatch;
  return {
    async setUp({ suite, name, contender }: Address & { contender: string }) {
      const row = named((await load(suite)).rows, name);
      trial = await row.contenders[contender]?.();
      if (!trial) throw new Error(`${name} has no contender "${contender}"`);
      stopwatch = new Stopwatch(row, trial);
      return { threads: trial.threads, note: trial.note };
    },
    warmUp: (durationMs: number) => stopwatch.warmUp(durationMs),
    sample: (durationMs: number) => stopwatch.sample(durationMs),
    stalls: (runs: number) => stopwatch.stalls(runs),
    check: () => stopwatch.check(),
    peakBytes: async () => process.resourceUsage().maxRSS * 1024,
    gauge: async ({ suite, name }: Address) => named((await load(suite)).gauges ?? [], name).measure(),
    close: async () => trial?.close?.(),
  };
}

/** Answers the parent process until it hangs up. */
export function serve(load: (suite: string) => Promise<Suite>): void {
  const service = createService(load);
  const reply = (message: Reply): unknown => process.connected && process.send?.(message);
  process.on("message", async ({ method, argument }: Request) => {
    try {
      reply({ value: await service[method](argument as never) });
    } catch (error) {
      const { message, code } = error as Error & { code?: string };
      reply({ error: message ?? String(error), unavailable: code === "UNAVAILABLE" });
    }
  });
  // The peers' worker pools would keep the process alive.
  process.on("disconnect", () => service.close().finally(() => process.exit()));
}

function named<T extends { name: string }>(items: readonly T[], name: string): T {
  const item = items.find((candidate) => candidate.name === name);
  if (!item) throw new Error(`nothing is named "${name}"`);
  return item;
}
