// Byte offsets pass 2^31, where JavaScript's bit operations wrap, so these divide.

/** The least multiple of `multiple` that is not below `value`. */
export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** The greatest multiple of `multiple` that is not above `value`. */
export function roundDown(value: number, multiple: number): number {
  return Math.floor(value / multiple) * multiple;
}
