/** Work that can be paused wherever it yields, as the compilation of a very long kernel must be. */
export type Phases<T = void> = Generator<void, T>;

/** Does the work with no pause. */
export function finish<T>(phases: Phases<T>): T {
  for (;;) {
    const { done, value } = phases.next();
    if (done) return value;
  }
}

/** Work that has no pause in it. */
export function* withoutPause<T>(work: () => T): Phases<T> {
  yield* [];
  return work();
}
