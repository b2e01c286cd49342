// What a command's failure is called, and how it spreads to the memory that the command should have written.

import { HalyardError, messageOf } from "../../base/error.ts";
import { FailureMarks } from "./marks.ts";
import type { Access, Work } from "./work.ts";

/** Holds the first background failure among the commands that report to it, until a `synchronize` takes it. */
export interface FailureLog {
  failure: HalyardError | undefined;
}

/** Such as "launch of resize failed on cuda:0: …". A backend's own error keeps its code and its cause. */
export function failureOf({ label }: Work, device: string, thrown: unknown): HalyardError {
  const message = `${label} failed on ${device}: ${messageOf(thrown)}`;
  if (!(thrown instanceof HalyardError)) return new HalyardError("EXECUTION_FAILED", message, { cause: thrown });
  // A loss is one error for all of the device's commands, and is not this one's doing.
  return thrown.code === "DEVICE_LOST" ? thrown : new HalyardError(thrown.code, message, { cause: thrown.cause });
}

/** Marks what the work wrote if it failed, or read what bears a mark, and gives that failure. Else it clears the marks. */
export function spreadFailure(
  work: Work,
  accesses: readonly Access[],
  own: HalyardError | undefined,
  log: FailureLog,
): HalyardError | undefined {
  if (work.kind === "replay") {
    if (own === undefined && accesses.every(({ range }) => range.allocation.marks === undefined)) return undefined;
    for (const part of work.parts) spreadFailure(part, part.accesses, own, log);
    return own;
  }
  let failure = own;
  log.failure ??= own;
  for (const { range, mode } of accesses) {
    if (mode === "read" || mode === "update") failure ??= range.allocation.marks?.failureIn(range);
  }
  for (const access of accesses) {
    const { range, mode } = access;
    const { allocation } = range;
    if (mode === "read") continue;
    if (failure !== undefined) {
      allocation.marks ??= new FailureMarks();
      allocation.marks.set(range, failure);
      if (allocation.isForeign) log.failure ??= failure;
    } else if (
      allocation.marks &&
      (mode === "overwrite" || (mode === "write" && work.kind === "launch" && work.overwrites(access)))
    ) {
      allocation.marks.set(range, undefined);
      if (allocation.marks.isEmpty) allocation.marks = undefined;
    }
  }
  // The user's own code has already used what it read, so only the log can tell of a mark there.
  if (work.kind === "external" || (work.kind === "host" && work.isUsers)) log.failure ??= failure;
  return failure;
}
