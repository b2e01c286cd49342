// Finds indices whose range a launch can check once, so that no grid point has to.

import type { IrValue, ScalarSlot } from "../../ir/program.ts";

/** An index lies from 0 up to, not including, its limit, in every launch where that limit is positive. */
export type Limit =
  | { readonly kind: "constant"; readonly value: number }
  | { readonly kind: "grid"; readonly axis: number }
  | { readonly kind: "scalar"; readonly slot: ScalarSlot };

/** The start and end of each loop index. */
export type LoopBounds = ReadonlyMap<IrValue, readonly [start: IrValue, end: IrValue]>;

/** Clamps are shallow, and a longer search would cost time at every access. */
const SEARCH_DEPTH = 5;

function isConstant(value: IrValue, constant: number): boolean {
  return value.op === "constant" && value.value === constant;
}

/** The limit of an int32 index, where its form shows one. `isSize` says which scalars are never negative. */
export function limitOf(index: IrValue, loops: LoopBounds, isSize: (slot: ScalarSlot) => boolean): Limit | undefined {
  function isNatural(value: IrValue, depth: number): boolean {
    if (value.op === "constant") return value.value >= 0;
    if (value.op === "max") return value.operands.some((operand) => depth > 0 && isNatural(operand, depth - 1));
    // A value with a limit is at least -1, even in an empty array, and too small for this sum to wrap.
    if (value.op === "add") return isConstant(value.operands[1], 1) && !!search(value.operands[0], depth - 1);
    return value.op === "gridIndex";
  }

  function search(value: IrValue, depth: number): Limit | undefined {
    if (depth < 0) return undefined;
    const below = (end: number) => (end > 0 && end < 2 ** 31 ? ({ kind: "constant", value: end } as const) : undefined);
    switch (value.op) {
      case "constant":
        return below(Number(value.value) + 1);
      case "gridIndex":
        return { kind: "grid", axis: value.axis };
      case "loopIndex": {
        const [start, end] = loops.get(value) as [IrValue, IrValue];
        if (!isNatural(start, depth)) return undefined;
        if (end.op === "scalar") return { kind: "scalar", slot: end.scalar };
        return end.op === "constant" ? below(Number(end.value)) : undefined;
      }
      case "load":
        return value.array.dtype === "uint8" ? below(256) : undefined;
      case "and":
        return value.operands[1].op === "constant" ? search(value.operands[1], depth) : undefined;
      case "sub": {
        const [size, one] = value.operands;
        const isLast = size.op === "scalar" && isSize(size.scalar) && isConstant(one, 1);
        return isLast ? { kind: "scalar", slot: size.scalar } : undefined;
      }
      case "min":
        return isNatural(value.operands[0], depth) ? search(value.operands[1], depth - 1) : undefined;
      case "max": {
        const [inner, low] = value.operands;
        return inner.op === "min" && isConstant(low, 0) ? search(inner.operands[1], depth - 1) : undefined;
      }
      default:
        return undefined;
    }
  }

  return search(index, SEARCH_DEPTH);
}
