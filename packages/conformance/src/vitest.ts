import { allCases } from "./cases/index.ts";
import { fullName } from "./harness/case.ts";
import { type ConformanceOptions, Session } from "./harness/session.ts";

/** The parts of vitest that the kit uses. They are passed in, so that the kit does not depend on vitest. */
export interface TestFramework {
  test(name: string, body: (context: { skip(reason: string): void }) => Promise<void>, timeoutMs: number): void;
  afterAll(body: () => Promise<void>, timeoutMs: number): void;
}

/** The kit times its own cases, so that it can give up a hung device. To vitest, 0 means no limit. */
const NO_TIMEOUT = 0;

/** Adds one test for each case to the current file or `describe`. They must not run concurrently. */
export function defineConformanceTests({ test, afterAll }: TestFramework, options: ConformanceOptions): void {
  const session = new Session(options);
  afterAll(() => session.close(), NO_TIMEOUT);
  for (const entry of session.select(allCases)) {
    test(
      fullName(entry),
      async ({ skip }) => {
        const verdict = await session.run(entry);
        if (verdict.status === "failed") throw verdict.error;
        if (verdict.status === "skipped") skip(verdict.reason);
      },
      NO_TIMEOUT,
    );
  }
}
