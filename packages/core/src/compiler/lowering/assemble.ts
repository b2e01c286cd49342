import type { ArraySlot, ImageSlot, IrValue, KernelProgram, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { forEachStatement, type IrBlock, keepsUniform } from "../../ir/walk.ts";

type Slot = ArraySlot | ImageSlot | ScalarSlot;

/** A program, and for each of its slots the index that the slot had before. */
export interface Assembled {
  readonly program: Omit<KernelProgram, "name" | "gridRank">;
  readonly origins: Record<Slot["kind"], number[]>;
}

/** Numbers the slots that are still used from 0, and sets the outermost block's uniform values apart. */
export function assemble(block: IrBlock): Assembled {
  const used = new Set<Slot>();
  forEachStatement(block, (statement) => {
    if ("array" in statement) used.add(statement.array);
    else if ("image" in statement) used.add(statement.image);
    else if ("scalar" in statement) used.add(statement.scalar);
  });

  const origins: Assembled["origins"] = { array: [], image: [], scalar: [] };
  const renumbered = new Map<Slot, Slot>();
  for (const slot of [...used].sort((a, b) => a.index - b.index)) {
    renumbered.set(slot, { ...slot, index: origins[slot.kind].push(slot.index) - 1 });
  }
  const statements = rewrite(block, (statement, out) => {
    if ("array" in statement) return out.emit({ ...statement, array: renumbered.get(statement.array) as ArraySlot });
    if ("image" in statement) return out.emit({ ...statement, image: renumbered.get(statement.image) as ImageSlot });
    return "scalar" in statement ? out.scalar(renumbered.get(statement.scalar) as ScalarSlot) : out.emit(statement);
  });

  const uniforms = new Set<IrValue>();
  const body = statements.filter((statement) => {
    const isUniform = keepsUniform(statement) && statement.operands.every((operand) => uniforms.has(operand));
    if (isUniform) uniforms.add(statement);
    return !isUniform;
  });
  const slots = [...renumbered.values()];
  const arrays = slots.filter((slot) => slot.kind === "array");
  const images = slots.filter((slot) => slot.kind === "image");
  const scalars = slots.filter((slot) => slot.kind === "scalar");
  return { program: { arrays, images, scalars, uniforms: [...uniforms], body }, origins };
}
