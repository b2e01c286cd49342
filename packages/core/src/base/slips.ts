// A slip is a call that has a defined meaning, but is very likely a mistake: an unknown option, a surplus argument.
// Programs that make one must keep running, so it is a warning, unless a checked device is involved.

import { checkOptions } from "./checks.ts";
import { HalyardError } from "./error.ts";

/** Messages hold users' names, of which a program can make any number. Past this many, no more are shown. */
const MAX_WARNINGS = 100;

const warned = new Set<string>();

/**
 * Warns, once in the process for each `message`, which says what was ignored and what was likely meant. Call it before
 * changing any state.
 */
export function reportSlip(message: string): void {
  if (warned.size >= MAX_WARNINGS || warned.has(message)) return;
  warned.add(message);
  console.warn(`Halyard: ${message}`);
}

/** What a checked device does with a slip. */
export function refuseSlip(message: string): never {
  throw new HalyardError("INVALID_ARGUMENT", `${message} (an error, as the device is checked)`);
}

/** Whoever decides what a slip leads to: a device, or a kernel that is being traced. */
export interface SlipListener {
  readonly onSlip: (message: string) => void;
}

export const WARNER: SlipListener = { onSlip: reportSlip };

/** As `checkOptions`, and reports each key that is not `known`. `owner`, such as "Tensor.zeros()", is what takes them. */
export function knownOptions<T extends object>(
  given: T | undefined,
  known: readonly string[],
  owner: string,
  listener = WARNER,
): Partial<T> {
  const options = checkOptions(given);
  for (const key in options) {
    if (known.includes(key) || (options as Record<string, unknown>)[key] === undefined) continue;
    const meant = closestWord(key, known);
    const advice = meant === undefined ? `its options are ${known.join(", ")}` : `did you mean ${meant}?`;
    listener.onSlip(`${owner} has no option ${JSON.stringify(key)}; ${advice}`);
  }
  return options;
}

/** The candidate that `word` most likely misspells: it differs in letter case, and in at most a third of its letters. */
export function closestWord(word: string, candidates: readonly string[]): string | undefined {
  let closest: string | undefined;
  let fewestEdits = Infinity;
  for (const candidate of candidates) {
    const allowed = Math.max(Math.floor(candidate.length / 3), 1);
    if (Math.abs(word.length - candidate.length) > allowed) continue;
    const edits = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (edits > allowed || edits >= fewestEdits) continue;
    closest = candidate;
    fewestEdits = edits;
  }
  return closest;
}

/** The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  const rows: number[][] = [];
  const between = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (rows[i - 1]?.[j - 1] as number));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const substituted = between(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const ways = [substituted, between(i - 1, j) + 1, between(i, j - 1) + 1];
      row.push(Math.min(...ways, swapped ? between(i - 2, j - 2) + 1 : Infinity));
    }
  }
  return between(a.length, b.length);
}
