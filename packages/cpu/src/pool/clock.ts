const ORIGIN = performance.timeOrigin;
/** Taken now, as a test's fake timers may later stop the global one. */
const sinceOrigin = performance.now.bind(performance);

/** Milliseconds, on a clock that all threads share. */
export function now(): number {
  return ORIGIN + sinceOrigin();
}
