import { find, setText } from "./dom.ts";

function say(state: string, headline: string, detail: string): void {
  find("#verdict").dataset.state = state;
  setText("#verdict h2", headline);
  setText("#verdict p", detail);
}

function largestDifference(a: Uint8ClampedArray, b: Uint8ClampedArray): number {
  let largest = 0;
  for (let i = 0; i < a.length; i++) largest = Math.max(largest, Math.abs((a[i] as number) - (b[i] as number)));
  return largest;
}

export function showComparing(): void {
  say("working", "Working…", "The results are compared pixel by pixel.");
}

/** Says in words whether the devices' pixels agree. Floats may differ in their last bits, which can be one level. */
export function showVerdict([a, b]: readonly (Uint8ClampedArray | undefined)[]): void {
  if (a === undefined || b === undefined) {
    say("alone", "Nothing to compare", "That takes a result from both devices.");
    return;
  }
  const largest = largestDifference(a, b);
  if (largest === 0)
    say("agree", "The results agree", `All ${(a.length / 4).toLocaleString("en")} pixels are identical.`);
  else if (largest === 1) say("agree", "The results agree", "No pixel differs by more than rounding: 1 level in 255.");
  else say("differ", "The results differ", `Some pixels are ${largest} levels in 255 apart.`);
}
