// Arithmetic on shapes and strides, which count elements.

/** Where an array's elements lie, in elements from the first. An axis of size 1 or 0 may have any stride. */
export interface ArrayLayout {
  readonly shape: readonly number[];
  readonly strides: readonly number[];
}

export const MAX_RANK = 8;

export function sizeOf(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((product, size) => product * size, 1);
}

/** How many elements there are from the first to the last, gaps included. */
export function spanOf({ shape, strides }: ArrayLayout): number {
  if (shape.includes(0)) return 0;
  return shape.reduce((span, size, axis) => span + (size - 1) * (strides[axis] as number), 1);
}

export function rowMajorStrides(shape: readonly number[]): number[] {
  const strides = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) {
    strides[axis - 1] = (strides[axis] as number) * Math.max(shape[axis] as number, 1);
  }
  return strides;
}

export function isContiguous({ shape, strides }: ArrayLayout): boolean {
  let expected = 1;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const size = shape[axis] as number;
    if (size !== 1 && strides[axis] !== expected) return shape.includes(0);
    expected *= size;
  }
  return true;
}

/** For a layout that repeats no element: whether it leaves no gap either. */
export function isDense(layout: ArrayLayout): boolean {
  return spanOf(layout) === sizeOf(layout.shape);
}

/** The offset of every element, in row-major order. */
export function forEachOffset(
  { shape, strides }: ArrayLayout,
  visit: (offset: number) => void,
  axis = 0,
  base = 0,
): void {
  if (axis === shape.length) {
    visit(base);
    return;
  }
  const stride = strides[axis] as number;
  const layout = { shape, strides };
  for (let index = 0; index < (shape[axis] as number); index++)
    forEachOffset(layout, visit, axis + 1, base + index * stride);
}

const knownRepeats = new WeakMap<ArrayLayout, boolean>();

/** Whether two indices name one element, as in a broadcast. */
export function repeatsElements(layout: ArrayLayout): boolean {
  const repeats = knownRepeats.get(layout) ?? findRepeat(layout);
  knownRepeats.set(layout, repeats);
  return repeats;
}

function findRepeat(layout: ArrayLayout): boolean {
  const size = sizeOf(layout.shape);
  if (size === 0) return false;
  if (size > spanOf(layout)) return true;
  const axes = layout.shape
    .map((length, axis) => ({ length, stride: layout.strides[axis] as number }))
    .filter(({ length }) => length > 1)
    .sort((a, b) => a.stride - b.stride);
  if (axes[0]?.stride === 0) return true;
  let reach = 0;
  const nested = axes.every(({ length, stride }) => {
    const clears = stride > reach;
    reach += (length - 1) * stride;
    return clears;
  });
  if (nested) return false;
  // Only strides given to `fromBuffer` interleave, and for them nothing short of looking is exact.
  const seen = new Uint8Array(Math.ceil(spanOf(layout) / 8));
  let repeats = false;
  forEachOffset(layout, (offset) => {
    const byte = Math.floor(offset / 8);
    const bit = 1 << (offset % 8);
    repeats ||= ((seen[byte] as number) & bit) !== 0;
    seen[byte] = (seen[byte] as number) | bit;
  });
  return repeats;
}

/** The strides that show the same elements, in the same row-major order, in a shape of the same size, if any do. */
export function reshapedStrides(layout: ArrayLayout, shape: readonly number[]): number[] | undefined {
  const strides = rowMajorStrides(shape);
  if (isContiguous(layout)) return strides;
  let axis = layout.shape.length;
  // The part of the old layout that is not shared out yet, as one evenly spaced run.
  let run = { length: 1, stride: 1 };
  for (let target = shape.length - 1; target >= 0; target--) {
    const size = shape[target] as number;
    while (run.length % size !== 0) {
      axis--;
      const next = { length: layout.shape[axis] as number, stride: layout.strides[axis] as number };
      if (run.length === 1) run = next;
      else if (next.length === 1 || next.stride === run.length * run.stride) run.length *= next.length;
      else return undefined;
    }
    strides[target] = run.stride;
    run = { length: run.length / size, stride: run.stride * size };
  }
  return strides;
}
