/** What "M" means in the rows' titles. */
export const MEGA = 2 ** 20;

/** Evenly spread values from `-limit` to `limit`. The same seed gives the same values in every process. */
export function randomFloats(length: number, seed: number, limit = 1): Float32Array {
  const values = new Float32Array(length);
  for (let i = 0; i < length; i++) values[i] = (scramble(i, seed) / 2 ** 31) * limit;
  return values;
}

/** Evenly spread bytes, seeded as {@link randomFloats} is. */
export function randomBytes(length: number, seed: number): Uint8Array {
  const bytes = new Uint8Array(length);
  for (let i = 0; i < length; i++) bytes[i] = scramble(i, seed) >> 24;
  return bytes;
}

/** Whole numbers below 256, whose sums stay exact in float32 over any benchmark's runs. */
export const randomWholeFloats = (length: number, seed: number): Float32Array =>
  new Float32Array(randomBytes(length, seed));

function scramble(index: number, seed: number): number {
  const mixed = Math.imul(index + Math.imul(seed, 0x3c6ef372), 0x9e3779b1);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d);
}
