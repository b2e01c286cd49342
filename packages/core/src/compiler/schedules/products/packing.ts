// Evaluates a block of each factor of a product on a CPU, into the layouts that vector-tiles.ts multiplies.

import type { Copier } from "../../../ir/copier.ts";
import type { Emitter } from "../../../ir/emitter.ts";
import type { Node } from "../../../ir/nodes.ts";
import { isDenseAlong } from "../../analysis/strides.ts";
import { divide, forEachPiece, piecesOf, times } from "../counting.ts";
import type { Store } from "../planner.ts";
import { BLOCK_LENGTH } from "../ranges.ts";
import { ALONE, barrier, shuffle, type Team } from "../teams.ts";
import type { Factor } from "./recognize.ts";
import { enter, evaluate, type Side } from "./spaces.ts";
import { forEachIn, type Stretch } from "./stretches.ts";

/** The steps in a block of the depth. Each block's sums start from 0, which is also what keeps a long sum accurate. */
export const STEPS = BLOCK_LENGTH;
/** Added to every pitch, so that rows and panels do not all fall in the same sets of the cache. */
export const PADDING = 16;
export const LEFT_PITCH = STEPS + PADDING;

export const panelPitch = ({ size }: Team): number => STEPS * size + PADDING;

/** One block of the depth. The copier knows the batch's indices. */
export interface Block {
  readonly batch: Copier;
  readonly team: Team;
  readonly steps: Stretch;
  /** Whether the depth's last side would leave most lanes idle, as a colour's channels or a filter's width do. */
  readonly hasShortRuns: boolean;
}

/** Packs as [row][step]. */
export function packRows({ batch, team, steps, hasShortRuns }: Block, factor: Factor, rows: Stretch, to: Store): void {
  const { out } = batch;
  const lane = out.position("localIndex");
  const put = (copier: Copier, row: Node, step: Node) =>
    to.store(out, out.add(out.mul(row, LEFT_PITCH), out.add(step, lane)), evaluate(copier, factor));
  if (!hasShortRuns) {
    forEachIn(batch, ALONE, rows, [], (inRow, row) =>
      forEachIn(inRow, team, steps, factor.statements, (copier, step) => put(copier, row, step)),
    );
    return;
  }
  // The lanes go on from one run into the next, and their indices are worked out once for all rows. Those past the end
  // repeat the last step, in places that nothing reads.
  forEachPiece(out, steps.span, team.size, ([first, end], round) => {
    const atSteps = enter(batch, steps.space, out.min(out.add(first, lane), out.sub(end, 1)));
    forEachIn(atSteps, ALONE, rows, [], (inRow, row) => put(inRow, row, out.mul(round, team.size)));
  });
}

/** Between each two lines that are `gap` apart, swaps the corners of every square whose side is twice `distance`. */
function swapCorners(out: Emitter, lines: readonly Node[], gap: number, distance: number): Node[] {
  const lane = out.position("localIndex");
  const [isRight, partner] = [
    out.compare("ne", out.and(lane, distance), 0),
    out.binary("xor", lane, out.int(distance)),
  ];
  return lines.map((own, at) => {
    const other = shuffle(out, lines[at ^ gap] as Node, partner);
    return at & gap ? out.select(isRight, own, other) : out.select(isRight, other, own);
  });
}

/**
 * Turns `staged`, a panel as [column][step], into [step][column] at `start` in `to`. A square of the team's size is
 * transposed by swapping corners at every scale. It would not fit in registers, so a pass holds `most` lines of it.
 */
function transposePanel({ batch: { out }, team, steps }: Block, staged: Store, to: Store, start: Node, most: number) {
  const [width, lane] = [team.size, out.position("localIndex")];
  out.loop(0, piecesOf(out, out.sub(steps.span[1], steps.span[0]), width), (square) => {
    const step = out.mul(square, width);
    for (let spacing = 1; spacing < width; spacing *= most) {
      const count = Math.min(most, width / spacing);
      barrier(out);
      out.loop(0, width / count, (group) => {
        const [high, low] = divide(out, group, spacing);
        const first = out.add(out.mul(high, spacing * count), low);
        const inStaged = out.add(out.add(out.mul(first, LEFT_PITCH), step), lane);
        const inPanel = out.add(out.add(start, out.mul(out.add(step, first), width)), lane);
        const placeOf = (line: number) => out.add(inPanel, line * spacing * width);
        let lines = times(count, (line) =>
          spacing === 1 ? staged.load(out, out.add(inStaged, line * LEFT_PITCH)) : to.load(out, placeOf(line)),
        );
        for (let gap = 1; gap < count; gap *= 2) lines = swapCorners(out, lines, gap, gap * spacing);
        for (const [line, value] of lines.entries()) to.store(out, placeOf(line), value);
      });
    }
    barrier(out);
  });
}

/** How to turn a factor round that is dense only along the steps. `stage` gives room for a panel, as rows. */
export interface Turning {
  stage(): Store;
  readonly linesInRegisters: number;
}

/** Packs as [panel][step][column], evaluating the factor with the lanes along the direction in which it loads densely. */
export function packColumns(block: Block, factor: Factor, columns: Stretch, to: Store, turning: Turning): void {
  const { batch, team, steps } = block;
  const [{ out }, width] = [batch, team.size];
  const lane = out.position("localIndex");
  const isDense = ({ space }: Stretch) => isDenseAlong(factor.statements, (space.at(-1) as Side).direction);
  if (isDense(steps) && !isDense(columns)) {
    const staged = turning.stage();
    forEachPiece(out, columns.span, width, (span, panel) => {
      packRows(block, factor, { ...columns, span }, staged);
      transposePanel(block, staged, to, out.mul(panel, panelPitch(team)), turning.linesInRegisters);
    });
    return;
  }
  forEachIn(batch, ALONE, steps, [], (atStep, step) =>
    forEachIn(atStep, team, columns, factor.statements, (copier, column) => {
      const [panel, inPanel] = divide(out, column, width);
      const index = out.add(out.add(out.mul(panel, panelPitch(team)), inPanel), out.mul(step, width));
      to.store(out, out.add(index, lane), evaluate(copier, factor));
    }),
  );
}
