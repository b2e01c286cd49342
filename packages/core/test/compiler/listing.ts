// Writes IR by hand and as text, for tests of the passes.

import { Emitter } from "../../src/ir/emitter.ts";
import { verify } from "../../src/ir/verify.ts";
import { forEachStatement } from "../../src/ir/walk.ts";

const array = (name, index, writable) => ({ kind: "array", index, name, dtype: "int32", writable });
export const X = array("x", 0, false);
export const Y = array("y", 1, true);
export const Z = array("z", 2, true);

class Writer extends Emitter {
  i = this.emit({ op: "gridIndex", type: "int32", operands: [], axis: 0 });
  yes = this.constant("bool", 1);

  uniform(type = "int32") {
    return this.scalar({ kind: "scalar", index: 0, name: "n", type });
  }

  load(from, index, guard = this.yes) {
    return this.emit({ op: "load", type: "int32", operands: [index, guard], array: from });
  }

  store(value, to = Y, guard = this.yes) {
    this.emit({
      op: "store",
      operands: [this.i, guard, value],
      array: value.type === to.dtype ? to : { ...to, dtype: value.type },
    });
  }

  variable(initial) {
    const variable = { type: initial.type };
    this.emit({ op: "declare", operands: [initial], variable });
    return {
      get: () => this.emit({ op: "get", type: initial.type, operands: [], variable }),
      set: (value) => this.emit({ op: "set", operands: [value], variable }),
    };
  }

  when(condition, body, otherwise = () => {}) {
    this.emit({ op: "when", operands: [condition], body: this.nested(body), otherwise: this.nested(otherwise) });
  }

  loop(body, start = this.i, end = this.i) {
    const index = { op: "loopIndex", type: "int32", operands: [] };
    this.emit({ op: "loop", operands: [start, end], index, body: this.nested(() => body(index)) });
  }

  breakIf(condition) {
    this.emit({ op: "breakIf", operands: [condition] });
  }
}

export function build(write) {
  const writer = new Writer();
  write(writer);
  return writer.block;
}

/** The operations in order, with blocks in braces. Constants and grid indices are left out. */
export function outline(block) {
  const shown = block.filter(({ op }) => op !== "constant" && op !== "gridIndex");
  const braces = (inner) => (inner?.length ? `{${outline(inner)}}` : "");
  return shown.map(({ op, body, otherwise }) => op + braces(body) + braces(otherwise)).join(" ");
}

function expression(value) {
  if (value.op === "constant") return Object.is(value.value, -0) ? "-0" : String(value.value);
  if (value.op === "scalar") return value.scalar.name;
  return value.op === "gridIndex" ? "ijk"[value.axis] : `${value.op}(${value.operands.map(expression).join(", ")})`;
}

export function statementsOf(block, op) {
  const found = [];
  forEachStatement(block, (statement) => statement.op === op && found.push(statement));
  return found;
}

/** For each statement of that operation, its operands as expressions. */
export function operandsOf(block, op) {
  return statementsOf(block, op).map(({ operands }) => operands.map(expression));
}

export function verified(block) {
  verify(block, "the pass under test");
  return block;
}
