// What in a kernel, and not in its schedule, is likely to make a launch slow. Only `explain` asks.

import type { IrBlock, Node, Range, Statement } from "../../ir/nodes.ts";
import { constantOf, flatten, memoryOf, readsMemory, writesMemory } from "../../ir/walk.ts";
import { type Direction, isAccess, NEAR } from "../analysis/strides.ts";
import type { BoundLaunch } from "../launchable.ts";
import { type Draft, productOf } from "./planner.ts";
import { indicesOf } from "./ranges.ts";

/** With fewer points, most of any device's lanes or threads are idle unless a range is shared out. */
const FEW_POINTS = 16;

/** How a value differs between neighbouring lanes, from the best to the worst. Arithmetic passes on the worst. */
const Spacing = { same: 0, near: 1, strided: 2, loaded: 3 } as const;

/** For each spacing, the names of the arrays that are indexed so. */
function findSpacings(block: IrBlock, direction: Direction): Set<string>[] {
  const spacings = new Map<Statement, number>(
    typeof direction === "number" ? [] : direction.map((index) => [index, 1]),
  );
  const spacingOf = (value: Node) => spacings.get(value) ?? Spacing.same;
  const names = Object.values(Spacing).map(() => new Set<string>());
  for (const statement of flatten(block)) {
    const operands: readonly Node[] = statement.operands;
    let spacing = Math.max(Spacing.same, ...operands.map(spacingOf));
    if (statement.op === "gridIndex" && statement.axis === direction) spacing = Spacing.near;
    if (statement.op === "mul" && statement.type === "int32" && spacing === Spacing.near) {
      const isSmall = operands.some((operand) => Math.abs(Number(constantOf(operand))) <= NEAR);
      if (!isSmall) spacing = Spacing.strided;
    }
    if (isAccess(statement)) {
      const memory = memoryOf(statement);
      if (memory?.kind === "array") names[spacingOf(operands[0] as Node)]?.add(memory.name);
      if (spacing !== Spacing.same) spacing = Spacing.loaded;
    }
    spacings.set(statement, spacing);
  }
  return names;
}

/** `shared` are the ranges whose steps the lanes run along. Without any, they run across points. */
export function remarksOn(draft: Draft, shared: readonly Range[], launch: BoundLaunch): string[] {
  const { body, grid, shortAxisSize } = draft;
  const axis = grid.length - (shortAxisSize === undefined ? 1 : 2);
  const found =
    shared.length > 0 ? shared.map((range) => findSpacings([range], indicesOf(range))) : [findSpacings(body, axis)];
  const namesOf = (spacing: number) =>
    [...new Set(found.flatMap((names) => [...(names[spacing] ?? [])]))].join(" and ");
  const [strided, loaded] = [namesOf(Spacing.strided), namesOf(Spacing.loaded)];
  const [units, index] = shared.length > 0 ? ["steps", "the range's index"] : ["points", "the grid's last index"];
  const statements = flatten(body);
  const points = productOf(grid)(launch);
  const isSerial = shared.length === 0 && points < FEW_POINTS && statements.some(({ op }) => op === "loop");
  const updated = new Set(
    statements.filter((each) => readsMemory(each) && writesMemory(each)).map((each) => memoryOf(each)?.name),
  );
  return [
    strided &&
      `Strided: neighbouring ${units} use elements of ${strided} that lie far apart. Put ${index} in the dimension whose stride is 1.`,
    loaded && `Gathered: the index of ${loaded} comes from memory, so each lane goes to an address of its own.`,
    isSerial &&
      `Serial: a loop runs in order, and there ${points === 1 ? "is one point" : `are only ${points} points`}. A range, such as sum or parallel, can be shared out.`,
    updated.size > 0 &&
      `Atomics: points take turns at ${[...updated].join(" and ")}. A range, such as sum, needs no turns.`,
  ].filter((remark): remark is string => Boolean(remark));
}
