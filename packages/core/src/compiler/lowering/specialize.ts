import type { ArraySlot, ImageSlot, KernelProgram } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { IrBlock } from "../../ir/walk.ts";
import { FREE } from "./quantities.ts";
import type { RecordedKernel } from "./recorded.ts";

/** What all the launches of a variant have in common. */
export interface Assumptions {
  readonly grid: Pick<KernelProgram, "gridRank" | "shortAxisSize">;
  /** For each quantity, its constant or FREE. */
  readonly pins: readonly number[];
  /** As `BoundLaunch.aliases`. */
  readonly aliases: readonly number[] | undefined;
}

/** Puts constants in for what is assumed, and gives parameters that are the same view one slot. */
export function specialize({ body, memories }: RecordedKernel, { grid, pins, aliases }: Assumptions): IrBlock {
  const firstOf = (position: number) => aliases?.[position] ?? position;
  const written = new Set(memories.flatMap((memory, position) => (memory?.writes ? [firstOf(position)] : [])));
  const slots = memories.map((memory, position) => memory && { ...memory.slot, writable: written.has(position) });

  return rewrite(body, (statement, out) => {
    if ("array" in statement) {
      return out.emit({ ...statement, array: slots[firstOf(statement.array.index)] as ArraySlot });
    }
    if ("image" in statement) {
      return out.emit({ ...statement, image: slots[firstOf(statement.image.index)] as ImageSlot });
    }
    if (statement.op === "gridIndex" && statement.axis >= grid.gridRank) return out.constant("int32", 0);
    if (statement.op !== "scalar") return out.emit(statement);
    const pin = pins[statement.scalar.index] ?? FREE;
    return pin === FREE ? out.emit(statement) : out.constant(statement.type, pin);
  });
}
