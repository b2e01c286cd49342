import { HalyardError, toHalyardError } from "../../base/error.ts";
import type { DeviceContext } from "../device/context.ts";
import { recording } from "../ordering/recording.ts";
import { EventTimer } from "./event-timer.ts";
import { Profiler } from "./profiler.ts";
import { type Profile, profileOf } from "./report.ts";

/** Throws at once if it cannot start. Background failures are left for a `synchronize`. */
export function profile(context: DeviceContext, work: () => unknown): Promise<Profile> {
  recording.current?.refuse("a profile");
  if (context.profiler !== undefined) {
    throw new HalyardError("INVALID_ARGUMENT", `${context.name} is being profiled already; await that profile first`);
  }
  const own = context.call("EXECUTION_FAILED", "start a profile", () => context.impl.createTimer?.());
  const profiler = new Profiler(own ?? new EventTimer(context));
  context.profiler = profiler;
  context.unfinishedProfilers.add(profiler);

  const end = async () => {
    context.profiler = undefined;
    try {
      await context.drain();
      return await context.unlessLost(profiler.finish());
    } catch (thrown) {
      throw toHalyardError(thrown, "EXECUTION_FAILED", "the profile failed");
    } finally {
      context.unfinishedProfilers.delete(profiler);
    }
  };
  const run = async () => {
    try {
      // Only a promise is awaited, so that what the caller issues next is not timed.
      const result = work();
      if (result instanceof Promise) await result;
    } catch (error) {
      await end().catch(() => {});
      throw error;
    }
    return profileOf(await end(), context.name);
  };
  return run();
}
