import type { Outcome, StreamImpl } from "../../contract/stream.ts";

export interface ExternalRun {
  readonly outcome: Outcome;
  /** Settles as the user's function does. Undefined where it has already returned, and not a promise. */
  readonly finished: Promise<unknown> | undefined;
}

/** Has the backend call a user's function. It may do that at once, or when earlier commands have reached its stream. */
export function runExternal(
  stream: StreamImpl,
  submit: (native: unknown) => Promise<unknown> | undefined,
): ExternalRun {
  const returned = { isDone: false, resolve: (_: unknown) => {}, reject: (_: unknown) => {} };
  const finished = new Promise((resolve, reject) => Object.assign(returned, { resolve, reject }));
  finished.catch(() => {});
  const outcome = stream.external?.(() => {
    try {
      const result = submit(stream.native);
      returned.isDone = result === undefined;
      returned.resolve(result);
    } catch (thrown) {
      returned.reject(thrown);
    }
  });
  // A backend that fails the command may never call the function.
  if (outcome instanceof Promise) outcome.catch((thrown) => returned.isDone || returned.reject(thrown));
  return { outcome, finished: returned.isDone ? undefined : finished };
}
