import { DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import type { ArrayLayout } from "../../base/layout.ts";
import { isContiguous, rowMajorStrides, sizeOf, spanOf } from "../../base/layout.ts";
import { subView, type View } from "../memory/view.ts";

/** What a Tensor stands for. `view` runs from its first element to its last. */
export interface TensorView extends ArrayLayout {
  readonly view: View;
  readonly dtype: DType;
  readonly size: number;
  readonly contiguous: boolean;
}

/** The tensor that starts `firstElement` elements into `base`. The caller has checked that it fits. */
export function tensorView(
  base: View,
  dtype: DType,
  shape: readonly number[],
  strides: readonly number[] = rowMajorStrides(shape),
  firstElement = 0,
): TensorView {
  const { bytes } = DTYPE_TRAITS[dtype];
  const layout = { shape, strides };
  const size = sizeOf(shape);
  const view = subView(base, size === 0 ? 0 : firstElement * bytes, spanOf(layout) * bytes);
  return { view, dtype, shape, strides, size, contiguous: isContiguous(layout) };
}

/** The bytes that the elements take when packed. */
export function packedByteLength({ dtype, shape }: Pick<TensorView, "dtype" | "shape">): number {
  return sizeOf(shape) * DTYPE_TRAITS[dtype].bytes;
}
