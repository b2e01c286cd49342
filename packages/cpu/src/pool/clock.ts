const ORIGIN = performance.timeOrigin;

/** Milliseconds, on a clock that all threads share. */
export function now(): number {
  return ORIGIN + performance.now();
}
