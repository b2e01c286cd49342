import type { Expected } from "./suite.ts";

/** Throws unless `actual` is right, naming the first wrong value. NaN is never right. */
export function check(actual: ArrayLike<number>, { values, tolerance = 0, outlierShare = 0 }: Expected): void {
  if (actual.length !== values.length) throw new Error(`gave ${actual.length} values, not ${values.length}`);
  let wrong = 0;
  let first = 0;
  for (let i = 0; i < values.length; i++) {
    if (Math.abs((actual[i] as number) - (values[i] as number)) <= tolerance) continue;
    if (wrong++ === 0) first = i;
  }
  if (wrong > outlierShare * values.length) {
    throw new Error(
      `${wrong} of ${values.length} values are wrong: at index ${first} is ${actual[first]}, not ${values[first]}`,
    );
  }
}
