// A test double of a machine, of any width, that interprets the vector IR. It takes only 32-bit arrays and values, and
// proves nothing about speed.

import assert from "node:assert";
import { DIVISION_FIELDS, finish, fromLinear, fromScalar, ModuleBuilder, planKernel, vectorOf } from "../src/index.ts";

const toFloat = (bits) => new Float32Array(Int32Array.of(bits).buffer)[0];
const toBits = (value) => new Int32Array(Float32Array.of(value).buffer)[0];

const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};
const INTEGERS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: Math.imul,
  div: (a, b) => (b === 0 ? a : a / b),
  rem: (a, b) => (b === 0 ? 0 : a % b),
  min: Math.min,
  max: Math.max,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => ~a,
  andnot: (a, b) => a & ~b,
  bitselect: (yes, no, mask) => (yes & mask) | (no & ~mask),
  shl: (a, b) => a << b,
  shr: (a, b) => Math.floor(a / 2 ** (b & 31)),
  eqz: (a) => Number(a === 0),
  splat: (a) => a,
  select: (yes, no, condition) => (condition ? yes : no),
};
const FLOATS = {
  ...INTEGERS,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  pmin: Math.min,
  pmax: Math.max,
};

/** One lane of an instruction whose name is `shape.name` or `shape.name_sign`. */
function compute(opcode, operands) {
  const [, shape, name, sign] = /^(?:(\w+)\.)?([a-z]+)(?:_([su]))?$/i.exec(opcode);
  if (name === "toFloat") return toBits(operands[0]);
  if (name === "toInteger") return Math.min(Math.max(toFloat(operands[0]), -(2 ** 31)), 2 ** 31 - 1) | 0;
  const values = operands.map((bits) => (shape === "f32v" ? toFloat(bits) : sign === "u" ? bits >>> 0 : bits));
  if (name in COMPARISONS) return (Number(COMPARISONS[name](...values)) * (shape === "i32" ? 1 : -1)) | 0;
  return shape === "f32v" ? toBits(FLOATS[name](...values)) : INTEGERS[name](...values) | 0;
}

function machineOf(lanes) {
  const indices = (code, index) => vectorOf(fromLinear(code, "int32", index));
  const all = (code, mask) => mask ?? code.constant(Int32Array.of(-1));
  const lanewise = (code, op, type, left, right) => code.op(`own.${op}_${type === "uint32" ? "u" : "s"}`, left, right);
  return {
    lanes,
    cacheLineBytes: 64,
    cacheWayBytes: 4096,
    resultOf: (opcode) => (opcode === "scatter" ? undefined : "vector"),
    cast: (code, _, to, [vector]) => [code.op(to === "float32" ? "own.toFloat" : "own.toInteger", vector)],
    compareIntegers: lanewise,
    integerExtreme: lanewise,
    shift: lanewise,
    divide: lanewise,
    load: (code, { slot }, index, mask) => [
      code.read("gather", [slot.index], [indices(code, index), all(code, mask)], false),
    ],
    store(code, { slot }, writes) {
      for (const { index, vectors, mask } of writes)
        code.write("scatter", [slot.index], [indices(code, index), all(code, mask), ...vectors]);
    },
  };
}

class Interpreter {
  constructor(functions, arrays, lanes) {
    Object.assign(this, { functions, arrays, lanes });
  }

  call(index, parameters) {
    const frame = { locals: [...parameters], values: [], result: undefined };
    this.#run(this.functions[index].body, frame);
    return frame.result;
  }

  /** Gives the scope that a branch leads out of, if one does. */
  #run(scope, frame) {
    for (const node of scope.nodes) {
      const { opcode, bodies, target } = node;
      const operands = node.operands.map(({ id }) => frame.values[id]);
      if (target && (opcode === "branch" || operands[0])) return target;
      const body = bodies?.[opcode === "if" && !operands[0] ? 1 : 0];
      let left = body && this.#run(body, frame);
      while (opcode === "loop" && left === body) left = this.#run(body, frame);
      if (left && left !== body) return left;
      if (!bodies && !target) frame.values[node.id] = this.#evaluate(node, operands, frame);
    }
  }

  #evaluate({ opcode, type, immediates, constant }, operands, frame) {
    const [[first], [a, b, c]] = [immediates, operands];
    const each = (compute) => Array.from({ length: this.lanes }, (_, lane) => compute(lane));
    const inside = (index) => (index >= 0 && index < this.arrays[first].length ? index : assert.fail(`index ${index}`));
    const special = {
      "i32.const": () => constant,
      "v.const": () => immediates,
      "v.shuffle": () => immediates.map((pick) => [...a, ...b][pick]),
      "i32v.extract_lane": () => a[first],
      "v.any_true": () => Number(a.some(Boolean)),
      get: () => frame.locals[first],
      set: () => Reflect.set(frame.locals, first, a),
      call: () => this.call(first, operands),
      return: () => Reflect.set(frame, "result", a),
      gather: () => each((lane) => (b[lane] ? this.arrays[first][inside(a[lane])] : 0xbad)),
      scatter: () => each((lane) => b[lane] && this.arrays[first].set([c[lane]], inside(a[lane]))),
    }[opcode];
    if (special) return special();
    return type === "i32"
      ? compute(opcode, operands)
      : each((lane) =>
          compute(
            opcode,
            operands.map((each) => each[lane] ?? each),
          ),
        );
  }
}

/** Vectorises a lowered launch for this many lanes, and runs it, changing its arrays in place. */
export function runAtWidth(lanes, program, launch) {
  const machine = machineOf(lanes);
  const plan = planKernel(program, machine);
  const division = [];
  const units = plan.divide(launch.grid, (position, value) => division.splice(position, 1, value));
  const module = new ModuleBuilder(machine);
  const readArguments = (code) => ({
    division: (field) => code.i32(division[DIVISION_FIELDS.indexOf(field)]),
    address: () => code.i32(0),
    scalar: ({ index, type }) => fromScalar(code, type, code.i32(launch.scalars[index])),
  });
  finish(plan.define(module, "i32", readArguments));
  const arrays = launch.arrays.map(({ buffer, byteOffset, length }) => new Int32Array(buffer, byteOffset, length / 4));
  new Interpreter(module.functions, arrays, lanes).call(module.functions.length - 1, [0, 0, units, 0]);
}
