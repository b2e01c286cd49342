/** Clean-ups of backend objects. Each runs once: when asked, when its holder is collected, or when the device closes. */
export class Finalizers {
  readonly #pending = new Set<() => void>();
  readonly #collector = new FinalizationRegistry<() => void>((once) => once());

  /** Gives the function that runs `cleanUp` now. `cleanUp` must not reach `holder`, or that is never collected. */
  add(holder: object, cleanUp: () => void): () => void {
    const once = (): void => {
      if (this.#pending.delete(once)) cleanUp();
    };
    this.#pending.add(once);
    this.#collector.register(holder, once);
    return once;
  }

  runAll(): void {
    for (const once of this.#pending) once();
  }
}
