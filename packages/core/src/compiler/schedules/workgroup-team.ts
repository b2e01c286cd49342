// The team that is a GPU's workgroup.

import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ValueType } from "../../ir/program.ts";
import { divide } from "./counting.ts";
import { type Planner, type Store, storeIn, wordTypeOf } from "./planner.ts";
import { addEarlier, barrier, type Combine, exchange, type Team, variables } from "./teams.ts";

/** Without subgroups, this many invocations each go through one segment of the workgroup's values. */
const SEGMENTS = 8;

/**
 * Works in two levels. Each segment of the workgroup first brings its own values together: with shuffles where segments
 * are subgroups, and else in a shared array. Then every invocation goes through the segments' totals.
 */
export function workgroupTeam(planner: Planner, size: number, hasSubgroups: boolean): Team {
  const stores = new Map<string, Store>();
  /** The barrier that ends each method lets the next use the same arrays. */
  function sharedFor(type: ValueType, position: number): Store {
    const key = `${type} ${position}`;
    const store = stores.get(key) ?? storeIn(planner.sharedArray("partial", wordTypeOf(type), size), type, () => 0);
    stores.set(key, store);
    return store;
  }

  const segmentLength = (out: Emitter) =>
    hasSubgroups ? out.min(out.position("subgroupSize"), size) : out.int(size / SEGMENTS);

  /** Leaves each segment's total in the slot of its last invocation. With `keepsAll`, each slot gets its own prefix. */
  function gather(out: Emitter, values: readonly Node[], combine: Combine, keepsAll: boolean): Store[] {
    const shared = values.map(({ type }, position) => sharedFor(type, position));
    const [local, length] = [out.position("localIndex"), segmentLength(out)];
    const loadAll = (slot: Node) => shared.map((store) => store.load(out, slot));
    const storeAll = (slot: Node, stored: readonly Node[]) => {
      for (const [position, store] of shared.entries()) store.store(out, slot, stored[position] as Node);
    };
    if (hasSubgroups) {
      const lane = out.and(local, out.sub(length, 1));
      const totals = variables(out, values);
      out.loop(0, Math.log2(size), (round) => {
        const distance = out.shl(1, round);
        out.breakIf(out.compare("ge", distance, length));
        const soFar = totals.get();
        totals.set(
          keepsAll
            ? [addEarlier(out, soFar[0] as Node, lane, distance)]
            : exchange(out, soFar, lane, distance, combine),
        );
      });
      storeAll(local, totals.get());
    } else {
      storeAll(local, values);
      barrier(out);
      out.when(out.compare("lt", local, SEGMENTS), () => {
        const first = out.mul(local, length);
        const totals = variables(out, loadAll(first));
        out.loop(1, length, (position) => {
          const slot = out.add(first, position);
          totals.set(combine(totals.get(), loadAll(slot)));
          if (keepsAll) storeAll(slot, totals.get());
        });
        if (!keepsAll) storeAll(out.add(first, out.sub(length, 1)), totals.get());
      });
    }
    barrier(out);
    return shared;
  }

  function forEachSegment(out: Emitter, from: number, visit: (lastSlot: Node) => void): void {
    const length = segmentLength(out);
    out.loop(from, divide(out, out.int(size), length)[0], (segment) =>
      visit(out.add(out.mul(segment, length), out.sub(length, 1))),
    );
  }

  return {
    size,
    isLockstep: false,
    reduce(out, values, combine) {
      const shared = gather(out, values, combine, false);
      const loadAll = (slot: Node) => shared.map((store) => store.load(out, slot));
      const totals = variables(out, loadAll(out.sub(segmentLength(out), 1)));
      forEachSegment(out, 1, (slot) => totals.set(combine(totals.get(), loadAll(slot))));
      barrier(out);
      return totals.get();
    },
    prefixSums(out, value) {
      const [shared] = gather(out, [value], ([a], [b]) => [out.add(a as Node, b as Node)], true) as [Store];
      const local = out.position("localIndex");
      const [before, total] = [out.variable(out.constant(value.type, 0)), out.variable(out.constant(value.type, 0))];
      forEachSegment(out, 0, (slot) => {
        total.set(out.add(total.get(), shared.load(out, slot)));
        before.set(out.select(out.compare("lt", slot, local), total.get(), before.get()));
      });
      const own = out.add(before.get(), shared.load(out, local));
      barrier(out);
      return [own, total.get()];
    },
    broadcast(out, value) {
      const shared = sharedFor(value.type, 0);
      shared.store(out, out.int(0), value, out.compare("eq", out.position("localIndex"), 0));
      barrier(out);
      const result = shared.load(out, out.int(0));
      barrier(out);
      return result;
    },
  };
}
