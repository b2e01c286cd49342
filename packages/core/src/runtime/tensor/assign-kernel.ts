// The one kernel behind strided copies, strided fills and casts.

import { DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import { isInteger, rangeOf } from "../../base/elements.ts";
import type { InputArray, OutputArray } from "../../compiler/builder/arrays.ts";
import { constant, select } from "../../compiler/builder/control.ts";
import { trace } from "../../compiler/builder/trace.ts";
import type { Value } from "../../compiler/builder/value.ts";
import type { Launchable } from "../../compiler/launchable.ts";
import { TracedLaunchable } from "../../compiler/lowering/variants.ts";
import { definitionsOf, input, output } from "../../compiler/parameters.ts";
import type { ValueType } from "../../ir/program.ts";

type AnyValue = Value<ValueType>;
type Arrays = { source: InputArray<DType>; destination: OutputArray<DType> };

const kernels = new Map<string, Launchable>();

/** Sets each element of `destination` from that of `source`. Its grid is their shape. */
export function assignKernel(from: DType, to: DType, rank: number): Launchable {
  const name = `${from === to ? `copy_${to}` : `cast_${from}_to_${to}`}_${rank}d`;
  const known = kernels.get(name);
  if (known !== undefined) return known;
  const body = ({ source, destination }: Arrays, index: Value<"int32">[]): void => {
    destination.set(index, converted(source.at(...index), from, to));
  };
  const parameters = definitionsOf({ source: input(from, rank), destination: output(to, rank) });
  const made = new TracedLaunchable(trace({ name, gridRank: rank }, parameters, body));
  kernels.set(name, made);
  return made;
}

function converted(value: AnyValue, from: DType, to: DType): AnyValue {
  if (from === to) return value;
  switch (to) {
    case "float16":
    case "bfloat16":
      return roundedToOdd(value, from);
    case "int8":
    case "int16":
    case "uint8":
    case "uint16": {
      const [min, max] = rangeOf(to);
      const wide = value.cast("int32");
      return isInteger(from) || from === "bool" ? wide : wide.clamp(Number(min), Number(max));
    }
    default:
      return value.cast(to);
  }
}

/**
 * A float32 that rounds to a 16-bit float as `value` itself would. Rounding to nearest twice would not: here the bits
 * that are dropped leave the last one set.
 */
function roundedToOdd(value: AnyValue, from: DType): AnyValue {
  if (from === "float64") {
    const nearest = value.cast("float32");
    const back = nearest.cast("float64") as AnyValue;
    const bits = nearest.bitcast("int32");
    const truncated = select(back.abs().gt(value.abs()), bits.sub(1), bits);
    return select(back.eq(value), bits, truncated.or(1)).bitcast("float32");
  }
  if (!isInteger(from) || DTYPE_TRAITS[from].bytes < 4) return value.cast("float32");
  if (DTYPE_TRAITS[from].bytes === 4) return withStickyBit(value, 24n, 8n).cast("float32");
  return roundedToOdd(withStickyBit(value, 53n, 11n).cast("float64"), "float64");
}

/** Folds the low `dropped` bits into the next one, in an integer too large to have only `precision` bits. */
function withStickyBit(value: AnyValue, precision: bigint, dropped: bigint): AnyValue {
  const of = (number: bigint): AnyValue => constant(value.type, value.type.endsWith("64") ? number : Number(number));
  const low = of((1n << dropped) - 1n);
  const folded = value.or(value.and(low).add(low)).and(low.not());
  const large = value.ge(of(1n << precision));
  return select(value.type.startsWith("u") ? large : large.or(value.le(of(-(1n << precision)))), folded, value);
}
