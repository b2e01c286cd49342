/** Passes a device's printed lines on in the order of their launches, which on several streams may end in any other. */
export class Printer {
  readonly #print: (line: string) => void;
  /** For each launch that has not been passed on, its lines once they are known. */
  readonly #places = new Set<{ lines?: readonly string[] }>();

  constructor(print: (line: string) => void) {
    this.#print = print;
  }

  /** Keeps a place for a launch, and gives the function that fills it. */
  reserve(): (lines: readonly string[]) => void {
    const place: { lines?: readonly string[] } = {};
    this.#places.add(place);
    return (lines) => {
      place.lines = lines;
      for (const first of this.#places) {
        if (first.lines === undefined) return;
        this.#places.delete(first);
        for (const line of first.lines) this.#print(line);
      }
    };
  }
}
