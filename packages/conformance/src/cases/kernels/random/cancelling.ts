// Float arithmetic whose result shows how it was grouped, for finding a compiler that regroups it. It is still the same
// on every device that rounds to nearest: a product that feeds a sum is exact, so fusing the two changes nothing.

import type { Value } from "@halyard/core/kernel";
import type { AnyValue, Expressions } from "./expressions.ts";

type FloatType = "float32" | "float64";
type Float = Value<FloatType>;

/** The power of two from which neighbouring floats are 1 apart. */
const UNIT_SPACING = { float32: 2 ** 23, float64: 2 ** 52 };

/** A constant or a value so large that a quarter added to it is rounded. */
function large(make: Expressions, type: FloatType): Float {
  const { random, language } = make;
  const size = UNIT_SPACING[type] * random.pick([1, 1.5, -1.5, 6]);
  return random.chance(0.5) ? language.constant(type, size) : make.pick(type).abs().min(3).add(1).mul(size);
}

/** The same value, by a route that a compiler may see through. */
function detour(make: Expressions, value: Float): Float {
  const { random, language } = make;
  return random.pick<() => Float>([
    () => value,
    () => value,
    () => language.select(make.condition(), value, value.max(-(2 ** 100))),
    () => language.variable(value.type, value).get(),
  ])();
}

/** Adds small terms, a large one and its negative, in any order and any grouping. */
function cancellingSum(make: Expressions, type: FloatType): Float {
  const { random } = make;
  const offset = large(make, type);
  const small = Array.from({ length: random.integer(1, 3) }, () => make.pick(type));
  const terms = [offset, ...small, offset.neg()];
  while (terms.length > 1) {
    const at = random.integer(0, terms.length - 2);
    const [left, right] = terms.slice(at) as [Float, Float];
    terms.splice(at, 2, detour(make, random.chance(0.7) ? left.add(right) : right.sub(left.neg())));
  }
  return terms[0] as Float;
}

/** What rounding takes from a running total, found as Kahan's summation finds it. */
function lostInLoop(make: Expressions, type: FloatType): Float {
  const { random, language } = make;
  const term = make.pick(type);
  const total = language.variable(type, large(make, type));
  const lost = language.variable(type, 0);
  language.loop(0, random.chance(0.5) ? random.integer(1, 4) : make.pick("int32").and(3), () => {
    const corrected = term.sub(lost.get());
    const next = total.get().add(corrected);
    lost.set(next.sub(total.get()).sub(corrected));
    total.set(next);
  });
  return lost.get();
}

/** `a × large + a`, less its first term. Factored as `a × (large + 1)`, it rounds elsewhere. */
function commonFactor(make: Expressions, type: FloatType): Float {
  const factor = make.pick(type);
  const product = factor.mul(UNIT_SPACING[type] * make.random.pick([2, 4]));
  return detour(make, product.add(factor)).sub(product);
}

/** The bits of a chain of rounded products. No quarter plus a third is zero, whose sign a GPU may lose. */
function roundedProducts(make: Expressions): Value<"uint32"> {
  let product: Float = make.pick("float32").add(1 / 3);
  for (const factor of make.random.shuffled([0.1, -7.3, 1.7])) product = detour(make, product).mul(factor);
  return product.bitcast("uint32");
}

/** A new value. If it is a float, it is a quarter within the bound, like any other. */
export function cancellingValue(make: Expressions): AnyValue {
  const { random } = make;
  const type = random.pick(make.types.filter((type): type is FloatType => type in UNIT_SPACING));
  return random.pick<() => AnyValue>([
    () => make.tame(cancellingSum(make, type)),
    () => make.tame(cancellingSum(make, type)),
    () => make.tame(lostInLoop(make, type)),
    () => make.tame(commonFactor(make, type)),
    () => roundedProducts(make),
    () => {
      const offset = large(make, type);
      return offset.add(make.pick(type).div(64))[random.pick(["eq", "gt", "le"] as const)](offset);
    },
  ])();
}
