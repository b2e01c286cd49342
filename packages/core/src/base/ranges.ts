// Ranges of bytes.

export interface ByteRange {
  readonly byteOffset: number;
  readonly byteLength: number;
}

export function rangesOverlap(a: ByteRange, b: ByteRange): boolean {
  return Math.max(a.byteOffset, b.byteOffset) < Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength);
}

/** How many items pass a test that all before some point pass. */
function countWhile<T>(items: readonly T[], passes: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Among ranges that are in order, apart and not empty: the positions, from and up to, of those that overlap `range`. */
export function findOverlapping(
  sorted: readonly ByteRange[],
  { byteOffset, byteLength }: ByteRange,
): [first: number, end: number] {
  const first = countWhile(sorted, (each) => each.byteOffset + each.byteLength <= byteOffset);
  return [first, byteLength === 0 ? first : countWhile(sorted, (each) => each.byteOffset < byteOffset + byteLength)];
}
