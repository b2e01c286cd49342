// A description of a function's parameters that is just good enough to say when a value is surely wrong.

export interface Parameter {
  readonly valid: unknown;
  /** False only for a value that is surely wrong. */
  mayFit(value: unknown): boolean;
  /** The parts of a record or a list. */
  readonly parts?: Record<string, Parameter>;
}

/** Values of the right class that no function may take: disposed, closed or detached. */
export const unusable = new WeakSet<object>();

function parameter(valid: unknown, fits: (value: unknown) => boolean): Parameter {
  return { valid, mayFit: (value) => !unusable.has(Object(value)) && fits(value) };
}

export const size = (valid: number) => parameter(valid, (value) => Number.isSafeInteger(value) && Number(value) >= 0);
export const integer = (valid: number) => parameter(valid, (value) => Number.isInteger(value));
export const scalar = (valid: unknown) => parameter(valid, (value) => /number|bigint|boolean/.test(typeof value));
export const choice = (valid: string) => parameter(valid, (value) => value === valid);
export const bytes = (valid: ArrayBufferView) => parameter(valid, ArrayBuffer.isView);
/** Anything of the same `typeof`. */
export const like = (valid: unknown) => parameter(valid, (value) => typeof value === typeof valid);
export const instance = (valid: object) => parameter(valid, (value) => value instanceof valid.constructor);
/** Nothing but the valid value itself. */
export const exactly = (valid: unknown) => parameter(valid, (value) => value === valid);
export const anything = (valid: unknown): Parameter => ({ valid, mayFit: () => true });

export function either(first: Parameter, ...others: Parameter[]): Parameter {
  return { ...first, mayFit: (value) => [first, ...others].some((each) => each.mayFit(value)) };
}

export const optional = (inner: Parameter) => either(inner, exactly(undefined));

export function record(parts: Record<string, Parameter>): Parameter {
  const valid = Object.fromEntries(Object.entries(parts).map(([key, part]) => [key, part.valid]));
  return { valid, parts, mayFit: (value) => typeof value === "object" && value !== null };
}

/** An optional record of optional parts. */
export function options(parts: Record<string, Parameter>): Parameter {
  return optional(record(Object.fromEntries(Object.entries(parts).map(([key, part]) => [key, optional(part)]))));
}

export function list(...items: Parameter[]): Parameter {
  return { valid: items.map(({ valid }) => valid), parts: { ...items } as object as never, mayFit: Array.isArray };
}

export interface Substitution {
  readonly path: string;
  readonly value: unknown;
  readonly surelyWrong: boolean;
}

/** The valid value, with `junk` in the place of each of its parts in turn, to any depth. */
export function* substitutions({ valid, parts = {} }: Parameter, junk: unknown): Generator<Substitution> {
  for (const [key, part] of Object.entries(parts)) {
    const whole = { path: "", value: junk, surelyWrong: !part.mayFit(junk) };
    for (const { path, value, surelyWrong } of [whole, ...substitutions(part, junk)]) {
      const copy = Array.isArray(valid) ? [...valid] : { ...(valid as object) };
      yield { path: `[${key}]${path}`, value: Object.assign(copy, { [key]: value }), surelyWrong };
    }
  }
}
