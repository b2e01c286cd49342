/** `items[index]`, where the compiler's own logic says that there is one. */
export function at<T>(items: readonly T[], index: number): T {
  return items[index] as T;
}

/** `[make(0), …, make(count - 1)]`. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  const items: T[] = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
}
