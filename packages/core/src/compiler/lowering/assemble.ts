import type { SharedArray } from "../../ir/extended.ts";
import type { IrBlock, Node, Program } from "../../ir/nodes.ts";
import type { ArraySlot, ImageSlot, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { forEachStatement, keepsUniform, memoryOf, writesMemory } from "../../ir/walk.ts";

type Slot = ArraySlot | ImageSlot | ScalarSlot;

/** A program, and for each slot that a launch supplies, the index that the slot had before. */
export interface Assembled {
  readonly program: Omit<Program, "name" | "gridRank">;
  readonly origins: Record<Slot["kind"], number[]>;
}

const isShared = (slot: Slot): slot is SharedArray => "length" in slot;

/** Numbers the slots that are still used from 0, and sets the outermost block's uniform values apart. */
export function assemble(block: IrBlock): Assembled {
  const used = new Set<Slot>();
  const written = new Set<Slot | undefined>();
  forEachStatement(block, (statement) => {
    const slot = statement.op === "scalar" ? statement.scalar : memoryOf(statement);
    if (slot !== undefined) used.add(slot);
    if (writesMemory(statement)) written.add(slot);
  });

  const origins: Assembled["origins"] = { array: [], image: [], scalar: [] };
  const counts = { array: 0, image: 0, scalar: 0 };
  const renumbered = new Map<Slot, Slot>();
  for (const slot of [...used].sort((a, b) => Number(isShared(a)) - Number(isShared(b)) || a.index - b.index)) {
    const index = counts[slot.kind]++;
    renumbered.set(slot, slot.kind === "scalar" ? { ...slot, index } : { ...slot, index, writable: written.has(slot) });
    if (!isShared(slot)) origins[slot.kind].push(slot.index);
  }
  const statements = rewrite(block, (statement, out) => {
    if ("array" in statement) return out.emit({ ...statement, array: renumbered.get(statement.array) as ArraySlot });
    if ("image" in statement) return out.emit({ ...statement, image: renumbered.get(statement.image) as ImageSlot });
    return statement.op === "scalar" ? out.scalar(renumbered.get(statement.scalar) as ScalarSlot) : out.emit(statement);
  });

  const uniforms = new Set<Node>();
  const body = statements.filter((statement) => {
    const isUniform = keepsUniform(statement) && statement.operands.every((operand) => uniforms.has(operand));
    if (isUniform) uniforms.add(statement);
    return !isUniform;
  });
  const slots = [...renumbered.values()];
  const sharedArrays = slots.filter(isShared);
  const program = {
    arrays: slots.filter((slot) => slot.kind === "array").filter((slot) => !isShared(slot)),
    images: slots.filter((slot) => slot.kind === "image"),
    scalars: slots.filter((slot) => slot.kind === "scalar"),
    ...(sharedArrays.length > 0 && { sharedArrays }),
    uniforms: [...uniforms],
    body,
  };
  return { program, origins };
}
