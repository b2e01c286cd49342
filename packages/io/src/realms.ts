/**
 * As `instanceof`, for a class of the runtime's own, whichever realm the value comes from. An iframe, a `node:vm`
 * context and each of Jest's test files has its own Uint8Array, Map and Error, which share only their names.
 */
export function isInstance<T>(value: unknown, type: { readonly name: string; readonly prototype: T }): value is T {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype?.constructor?.name === type.name || isInstance(prototype, type);
}
