import { type DType, dtypeInfo } from "@halyard/core";

/** What a header says of one tensor. */
export interface Layout {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

/**
 * The longest shape to give `claimedBytes`, whose time grows with the square of the length. A longer one can go
 * unchecked, as a load refuses it for its dimensions.
 */
export const MAX_MULTIPLIED_SIZES = 64;

/** Exact, whatever a header claims. */
export function claimedBytes(dtype: DType, shape: readonly (number | bigint)[]): bigint {
  return shape.reduce<bigint>((bytes, size) => bytes * BigInt(size), BigInt(dtypeInfo(dtype).bytes));
}

export function byteLengthOf({ dtype, shape }: Layout): number {
  return Number(claimedBytes(dtype, shape));
}
