// A second meaning for the kernel language, which shares no code with core: it runs a body at each grid point, with
// no IR, no lowering and no passes. Integers are bigints here, and float32 results must be exact or merely near.

import { decodeHalf } from "../../src/cases/kernels/elements.ts";

const widthOf = (type) => Number(type.match(/\d+/)?.[0] ?? 1);
const isFloat = (type) => type.includes("float");

function narrowTo(type, raw) {
  if (type === "bool") return Boolean(raw);
  if (isFloat(type)) return type === "float32" ? Math.fround(Number(raw)) : Number(raw);
  return type.startsWith("u") ? BigInt.asUintN(widthOf(type), BigInt(raw)) : BigInt.asIntN(widthOf(type), BigInt(raw));
}

const rawOf = (type, operand) => (operand instanceof Direct ? operand.raw : narrowTo(type, operand));
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));
const accessorOf = (type) =>
  type.replace(/^u?int64/, "big-$&").replace(/(?:^|-)(.)/g, (_, first) => first.toUpperCase());

class Direct {
  constructor(type, raw) {
    this.type = type;
    this.raw = narrowTo(type, raw);
  }

  clamp(low, high) {
    return this.max(low).min(high);
  }

  cast(type) {
    if (type === "bool") return new Direct(type, Number(this.raw) !== 0);
    if (!isFloat(this.type) || isFloat(type)) return new Direct(type, this.raw);
    const width = BigInt(widthOf(type));
    const [low, high] = type.startsWith("u")
      ? [0n, 2n ** width - 1n]
      : [-(2n ** (width - 1n)), 2n ** (width - 1n) - 1n];
    return new Direct(type, this.raw < low ? low : this.raw > high ? high : Math.trunc(this.raw));
  }

  bitcast(type) {
    const view = new DataView(new ArrayBuffer(8));
    view[`set${accessorOf(this.type)}`](0, widthOf(type) === 32 ? Number(this.raw) : this.raw);
    return new Direct(type, view[`get${accessorOf(type)}`](0));
  }
}

const OPERATIONS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? a : a / b),
  rem: (a, b) => (b === 0n ? 0n : a % b),
  min: (a, b) => [a, b][Number(b < a)],
  max: (a, b) => [a, b][Number(b > a)],
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b, width) => a << BigInt.asUintN(Math.log2(width), b),
  shr: (a, b, width) => a >> BigInt.asUintN(Math.log2(width), b),
  pow: (a, b) => a ** b,
  neg: (a) => -a,
  abs: (a) => (a < 0 ? -a : a),
  not: (a) => (typeof a === "boolean" ? !a : ~a),
  round: toEven,
  ...Object.fromEntries("floor ceil trunc sqrt exp log sin cos tanh".split(" ").map((name) => [name, Math[name]])),
};
const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};
for (const [name, operation] of Object.entries({ ...OPERATIONS, ...COMPARISONS })) {
  Direct.prototype[name] = function (other = 0) {
    const result = operation(this.raw, rawOf(this.type, other), widthOf(this.type));
    return new Direct(name in COMPARISONS ? "bool" : this.type, result);
  };
}

const BREAK = Symbol("break");

const language = {
  constant: (type, value) => new Direct(type, value),
  select: (condition, yes, no) => new Direct(yes.type, rawOf(yes.type, condition.raw ? yes : no)),
  when: (condition, then, otherwise) => (condition.raw ? then() : otherwise?.()),
  variable(type, initial) {
    let held = initial;
    return {
      get: () => new Direct(type, rawOf(type, held)),
      set(value) {
        held = value;
      },
    };
  },
  loop(start, end, body) {
    try {
      for (let index = rawOf("int32", start); index < rawOf("int32", end); index++) body(new Direct("int32", index));
    } catch (thrown) {
      if (thrown !== BREAK) throw thrown;
    }
  },
  breakIf(condition) {
    if (condition.raw) throw BREAK;
  },
};

/** Finds the nearest half by bisection over its bits, which are in the order of its magnitudes. */
function encodeHalf(dtype, value) {
  const size = Math.abs(value);
  let below = 0;
  for (let bit = 0x4000; bit > 0; bit >>= 1) if (decodeHalf(dtype, below | bit) <= size) below |= bit;
  const excess = 2 * size - decodeHalf(dtype, below) - decodeHalf(dtype, below + 1);
  return (value < 0 ? 0x8000 : 0) | (excess > 0 || (excess === 0 && below % 2) ? below + 1 : below);
}

function directArray({ dtype, data, shape, strides }) {
  const half = dtype.endsWith("float16");
  const type = half ? "float32" : /8|16/.test(dtype) ? "int32" : dtype;
  const offsetOf = (index) => {
    const positions = [index].flat().map((position) => Number(rawOf("int32", position)));
    if (positions.some((position, axis) => position < 0 || position >= shape[axis])) return undefined;
    return positions.reduce((sum, position, axis) => sum + position * strides[axis], 0);
  };
  const array = {
    shape: shape.map((size) => new Direct("int32", size)),
    at(...index) {
      const element = data[offsetOf(index)] ?? 0;
      return new Direct(type, half ? decodeHalf(dtype, element) : element);
    },
    set(index, value) {
      const offset = offsetOf(index);
      const raw = rawOf(type, value);
      if (offset !== undefined) data[offset] = half ? encodeHalf(dtype, raw) : widthOf(type) === 64 ? raw : Number(raw);
    },
    atomicAdd(index, value) {
      const before = array.at(...index);
      array.set(index, before.add(value));
      return before;
    },
  };
  return array;
}

/** Runs a random kernel, changing its arrays in place. */
export function runDirectly({ parameters, grid, scalars, arrays, body }) {
  const inputs = {};
  for (const [name, value] of Object.entries(scalars)) inputs[name] = new Direct(parameters[name], value);
  for (const [name, array] of Object.entries(arrays)) inputs[name] = directArray(array);
  const [first, second = 1, third = 1] = grid;
  for (let flat = 0; flat < first * second * third; flat++) {
    const point = [Math.floor(flat / third / second), Math.floor(flat / third) % second, flat % third];
    const index = point.map((position) => new Direct("int32", position));
    body(language, inputs, index);
  }
}
