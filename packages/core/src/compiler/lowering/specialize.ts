import type { IrBlock } from "../../ir/nodes.ts";
import type { ArraySlot, ImageSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { AddressedKernel } from "./addressing.ts";
import { FREE } from "./quantities.ts";

/** What all the launches of a variant have in common, before a schedule asks anything. */
export interface Assumptions {
  readonly gridRank: number;
  /** As `KernelProgram.shortAxisSize`. */
  readonly shortAxisSize: number | undefined;
  /** For each quantity, its constant or FREE. */
  readonly pins: readonly number[];
  /** As `BoundLaunch.aliases`. */
  readonly aliases: readonly number[] | undefined;
}

/** Puts constants in for what is assumed, and gives parameters that are the same view one slot. */
export function specialize({ body, parameters }: AddressedKernel, { gridRank, pins, aliases }: Assumptions): IrBlock {
  const firstOf = (position: number) => aliases?.[position] ?? position;
  const written = new Set(
    parameters.flatMap((each, position) => ("writes" in each && each.writes ? [firstOf(position)] : [])),
  );
  const slots: (ArraySlot | ImageSlot)[] = [];
  function shared<Slot extends ArraySlot | ImageSlot>(slot: Slot): Slot {
    const index = firstOf(slot.index);
    const parameter = parameters[index];
    if (parameter === undefined) return slot;
    slots[index] ??= { ...slot, index, name: parameter.name, writable: written.has(index) };
    return slots[index] as Slot;
  }

  return rewrite(body, (statement, out) => {
    if ("array" in statement) return out.emit({ ...statement, array: shared(statement.array) });
    if ("image" in statement) return out.emit({ ...statement, image: shared(statement.image) });
    if (statement.op === "gridIndex" && statement.axis >= gridRank) return out.int(0);
    if (statement.op !== "scalar") return out.emit(statement);
    const pin = pins[statement.scalar.index] ?? FREE;
    return pin === FREE ? out.emit(statement) : out.constant(statement.type, pin);
  });
}
