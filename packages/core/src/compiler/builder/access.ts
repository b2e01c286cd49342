// What arrays and images have in common inside a body: sizes, and the checks of an access.

import type { Node } from "../../ir/nodes.ts";
import type { ArraySlot, ImageSlot } from "../../ir/program.ts";
import { misuse, type Scope, Tracer } from "./tracer.ts";
import { operandOf, Value } from "./value.ts";

/** The addressing pass writes about this many operations for each index. */
const INDEX_OPERATIONS = 5;

/** An array or an image, as the body that may use it sees it. */
export class TracedMemory<Slot extends ArraySlot | ImageSlot> {
  readonly tracer: Tracer;
  readonly slot: Slot;
  readonly shape: readonly Value<"int32">[];
  readonly #scope: Scope;

  /** `fixedSizes` has a number for each dimension whose size no launch can change. */
  constructor(tracer: Tracer, slot: Slot, fixedSizes: readonly (number | undefined)[]) {
    this.tracer = tracer;
    this.slot = slot;
    this.#scope = tracer.scope;
    const sizeOf = (size: number | undefined, axis: number): Node =>
      size === undefined ? tracer.emit({ op: "size", type: "int32", operands: [], of: slot, axis }) : tracer.int(size);
    this.shape = Object.freeze(fixedSizes.map((size, axis) => Value.of<"int32">(tracer, sizeOf(size, axis))));
  }

  /** Checks one call of a method that only loads, and gives its indices. */
  indicesOf(method: string, index: unknown, form = ""): Node[] {
    const { tracer, slot, shape } = this;
    const call = `${slot.name}.${method}()`;
    if (Tracer.current(call) !== tracer) throw misuse(`${call} is used outside the kernel() that declares it`);
    tracer.checkOpen(this.#scope, call);
    const given: unknown[] = Array.isArray(index) ? [...index] : [index];
    if (given.length !== shape.length) {
      throw misuse(`${call} takes one index for each of ${shape.length} dimensions, but got ${given.length}${form}`);
    }
    tracer.charge(INDEX_OPERATIONS * given.length);
    return given.map((item) => operandOf(tracer, "int32", item, `an index of ${call}`));
  }

  /** As `indicesOf`, for a method that takes an index and a value. `surplus` is what else it got. */
  targetOf(method: string, index: unknown, surplus: readonly unknown[]): Node[] {
    const call = `${this.slot.name}.${method}`;
    const rank = this.shape.length;
    const form = `${call}(${rank === 1 ? "i" : `[${[..."ijklmnop"].slice(0, rank).join(", ")}]`}, value)`;
    const indices = this.indicesOf(method, index, `. Write ${form}`);
    if (!this.slot.writable) {
      const advice = this.tracer.tables.has(this.slot as ArraySlot)
        ? "Use scratch()"
        : `Declare ${this.slot.name} as an output`;
      throw misuse(`${call}() writes to an input. ${advice}`);
    }
    this.tracer.checkMayStore(`${call}()`);
    if (surplus.length > 0) this.tracer.onSlip(`${form} takes its second argument for the value, and ignores the rest`);
    return indices;
  }

  /** The position along `axis` that is nearest to `index`. */
  clamp(index: Node, axis: number): Node {
    const { tracer, shape } = this;
    return tracer.min(tracer.max(index, 0), tracer.sub((shape[axis] as Value<"int32">).ir, 1));
  }

  inside(indices: readonly Node[], mayMiss = false): Node {
    return this.tracer.emit({ op: "inside", type: "bool", operands: indices, of: this.slot, mayMiss });
  }

  /** Gives the body `handle`, with an error for `handle[i]`, which JavaScript would take for a property. */
  expose<Handle extends object>(handle: Handle): Handle {
    const { name } = this.slot;
    const check = (key: string | symbol, advice: string): void => {
      if (typeof key !== "string" || !/^(-?\d+$|Value<)/.test(key)) return;
      throw misuse(`${name}[…] is no element of ${name} in a kernel. Write ${advice}`);
    };
    const subscripts: ProxyHandler<object> = {
      get(target, key, receiver) {
        check(key, `${name}.at(i)`);
        return Reflect.get(target, key, receiver);
      },
      set(target, key, value, receiver) {
        check(key, `${name}.set(i, …)`);
        return Reflect.set(target, key, value, receiver);
      },
    };
    return Object.setPrototypeOf(handle, new Proxy({}, subscripts));
  }
}
