// Gives a traced kernel parameters that core supplies.

import type { ArraySlot, ImageSlot, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import type { ParameterDefinition } from "../launchable.ts";
import type { TracedKernel } from "../traced.ts";

function definitionOf(slot: ArraySlot | ScalarSlot): ParameterDefinition {
  if (slot.kind === "scalar") return { kind: "scalar", name: slot.name, type: slot.type };
  const { name, dtype, writable } = slot;
  return { kind: "array", name, dtype, rank: 1, writable, reads: true, writes: writable, isAdded: true };
}

/** Makes parameters of slots that the body uses. They follow the others, so scratch arrays and tables move up. */
export function withParameters(kernel: TracedKernel, added: readonly (ArraySlot | ScalarSlot)[]): TracedKernel {
  type Slot = ArraySlot | ImageSlot | ScalarSlot;
  const moves = new Map<Slot, Slot>();
  for (const [position, slot] of added.entries())
    moves.set(slot, { ...slot, index: kernel.parameters.length + position });
  for (const slot of kernel.privateShapes.keys()) moves.set(slot, { ...slot, index: slot.index + added.length });
  const moved = <S extends Slot>(slot: S): S => (moves.get(slot) ?? slot) as S;
  const withMovedKeys = <V>(map: ReadonlyMap<ArraySlot, V>) =>
    new Map([...map].map(([slot, value]) => [moved(slot), value]));
  return {
    ...kernel,
    parameters: [...kernel.parameters, ...added.map(definitionOf)],
    privateShapes: withMovedKeys(kernel.privateShapes),
    tables: withMovedKeys(kernel.tables),
    body: rewrite(kernel.body, (statement, out) => {
      if ("array" in statement) return out.emit({ ...statement, array: moved(statement.array) });
      if ("of" in statement) return out.emit({ ...statement, of: moved(statement.of) } as typeof statement);
      return statement.op === "scalar" ? out.scalar(moved(statement.scalar)) : out.emit(statement);
    }),
  };
}
