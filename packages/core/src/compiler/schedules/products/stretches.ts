// Walks part of a space, a run along its last side at a time.

import type { Copier } from "../../../ir/copier.ts";
import type { IrBlock, Node } from "../../../ir/nodes.ts";
import { divide } from "../counting.ts";
import { forEachRound } from "../steps.ts";
import type { Team } from "../teams.ts";
import { enter, type Side, type Space } from "./spaces.ts";

/** A stretch of a space. The space's last side counts as `pitch` long, of which any positions past its size are unused. */
export interface Stretch {
  readonly space: Space;
  readonly pitch: Node;
  readonly span: readonly [start: Node, end: Node];
}

/** Visits the positions of a stretch, a run along its last side at a time. `offset` is the first member's, from its start. */
export function forEachIn(
  copier: Copier,
  team: Team,
  stretch: Stretch,
  block: IrBlock,
  visit: (copier: Copier, offset: Node) => void,
): void {
  const { out } = copier;
  const { space, pitch } = stretch;
  const [from, to] = stretch.span;
  const { direction, start, size } = space.at(-1) as Side;
  const run = (outer: Copier, base: Node): void => {
    const bounds = [
      out.add(start, out.max(out.sub(from, base), 0)),
      out.add(start, out.min(out.sub(to, base), size)),
    ] as const;
    const shift = out.sub(out.sub(base, from), start);
    forEachRound(outer, team, { bounds, block, direction }, (round) =>
      round.ifActive(() => visit(round.copier, out.add(round.first, shift))),
    );
  };
  if (space.length === 1) run(copier, out.int(0));
  else {
    const end = out.select(out.compare("lt", from, to), out.add(divide(out, out.sub(to, 1), pitch)[0], 1), 0);
    out.loop(divide(out, from, pitch)[0], end, (outer) =>
      run(enter(copier, space.slice(0, -1), outer), out.mul(outer, pitch)),
    );
  }
}
