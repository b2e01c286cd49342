// Makes the coefficients of a polynomial from the function that it stands for, so that the source holds no table of them.

/** e^(x²) erfc(x), for x >= 1, by Laplace's continued fraction. */
export function scaledErfc(x: number): number {
  let denominator = x;
  for (let level = 400; level > 0; level--) denominator = x + level / 2 / denominator;
  return 1 / (Math.sqrt(Math.PI) * denominator);
}

/** The coefficients, lowest power first, of the polynomial that meets `f` at `count` Chebyshev points of an interval. */
export function interpolate(f: (x: number) => number, low: number, high: number, count: number): number[] {
  const points = Array.from(
    { length: count },
    (_, k) => (low + high) / 2 + ((high - low) / 2) * Math.cos((Math.PI * (k + 0.5)) / count),
  );
  const point = (k: number) => points[k] as number;
  // Newton's divided differences, then his form multiplied out. Both are done in place.
  const terms = points.map(f);
  const term = (k: number) => terms[k] as number;
  for (let order = 1; order < count; order++) {
    for (let k = count - 1; k >= order; k--) terms[k] = (term(k) - term(k - 1)) / (point(k) - point(k - order));
  }
  for (let root = count - 2; root >= 0; root--) {
    for (let k = root; k < count - 1; k++) terms[k] = term(k) - point(root) * term(k + 1);
  }
  return terms;
}
