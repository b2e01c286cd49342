// A product on a CPU, after Goto and van de Geijn's "Anatomy of High-Performance Matrix Multiplication". A workgroup
// takes one tile of the result. For each block of the depth, it evaluates both factors once, into arrays of its thread
// that fit the cache ("packing"). A small loop then multiplies those, keeping a block of sums in registers.
//
// The columns are cut into panels, each as wide as the workgroup. The packed factors and the sums are laid out as
//   left[row][step]    right[panel][step][column]    sums[panel][row][column]

import { roundUp } from "@halyard/bytes";
import type { VectorTarget } from "../../../contract/kernel.ts";
import type { Copier } from "../../../ir/copier.ts";
import { Emitter } from "../../../ir/emitter.ts";
import type { IrBlock, Node, Range } from "../../../ir/nodes.ts";
import { bitsOf, isFloat } from "../../../ir/types.ts";
import type { Reader } from "../../launchable.ts";
import { divide, piecesOf, times } from "../counting.ts";
import { type Draft, type Planner, productOf, type Store, storeIn } from "../planner.ts";
import { BLOCK_LENGTH, serialCopier } from "../ranges.ts";
import { ALONE, barrier, type Team, vectorTeam } from "../teams.ts";
import { LEFT_PITCH, PADDING, packColumns, packRows, panelPitch, STEPS } from "./packing.ts";
import { MIN_RUN, type Product, type Tiling } from "./recognize.ts";
import { depthSpace, enter, finishPoint, gridSpace, multiplyAdd, type Side, sizeOfSpace } from "./spaces.ts";
import { forEachIn, type Stretch } from "./stretches.ts";

/** A tile with fewer multiply-adds is not cut further for the sake of other threads. */
const MIN_TILE_WORK = 2 ** 18;

/** The block of sums that stays in registers: `rows` by the workgroup's `width`. */
function registerBlock({ lanes, registers }: VectorTarget, isWide: boolean, lastSize: Reader, planner: Planner) {
  // Columns are padded to whole panels, which must not waste more than the second vector gains.
  const isRagged = planner.ask(
    (launch) => roundUp(lastSize(launch), 2 * lanes) > 1.2 * roundUp(lastSize(launch), lanes),
  );
  const vectors = isWide || isRagged ? 1 : 2;
  // Half of the registers hold sums. The rest hold the factors and their products.
  return { width: vectors * lanes, rows: registers / 2 / (isWide ? 2 : vectors) };
}

/** The sides of a tile: as large as the cache allows, but small enough to give every thread the same number of them. */
function tileSizes(
  sides: readonly [Reader, Reader],
  multiples: readonly [number, number],
  others: Reader,
  depth: Reader,
  longest: number,
  workers: number,
): Reader<[number, number]> {
  return (launch) => {
    const [rows, columns] = [sides[0](launch), sides[1](launch)];
    let [down, across] = [Math.ceil(rows / longest), Math.ceil(columns / longest)];
    const work = rows * columns * depth(launch);
    for (let tiles = down * across; work / tiles > MIN_TILE_WORK; tiles = down * across) {
      const all = tiles * others(launch);
      if (all % workers === 0 || all >= 8 * workers) break;
      if (rows / down > columns / across) down++;
      else across++;
    }
    return [roundUp(Math.ceil(rows / down), multiples[0]), roundUp(Math.ceil(columns / across), multiples[1])];
  };
}

class TileWriter {
  readonly #planner: Planner;
  readonly #out = new Emitter();
  readonly #team: Team;
  readonly #blockRows: number;
  readonly #tile: readonly [rows: Reader, columns: Reader];
  readonly #threads: number;
  readonly #batch: Copier;
  readonly #rows: Stretch;
  readonly #columns: Stretch;
  readonly grid: readonly Reader[];

  constructor(draft: Draft, { products, batchAxes, rowAxes, columnAxes }: Tiling, planner: Planner) {
    const target = planner.target.vectors as VectorTarget;
    const out = this.#out;
    const sizesOf = (axes: readonly number[]) => axes.map((axis) => draft.grid[axis] as Reader);
    const isWide = products.some(({ term }) => bitsOf(term.type) === 64);
    const lastSize = sizesOf(columnAxes).at(-1) as Reader;
    const { width, rows } = registerBlock(target, isWide, lastSize, planner);
    const paddedLast: Reader = (launch) => roundUp(lastSize(launch), width);
    const sides = [productOf(sizesOf(rowAxes)), productOf([...sizesOf(columnAxes.slice(0, -1)), paddedLast])] as const;
    const batches = productOf(sizesOf(batchAxes));
    // The two packed factors and the sums take three quarters of the cache.
    const longest = target.cacheBytes / 4 / (STEPS * (isWide ? 8 : 4));
    const workers = Math.max(target.threads - 1, 1);
    const tile = tileSizes(sides, [rows, width], batches, products[0]?.depth ?? (() => STEPS), longest, workers);

    this.#planner = planner;
    this.#team = vectorTeam(width);
    this.#blockRows = rows;
    this.#threads = target.threads;
    this.#tile = [(launch) => tile(launch)[0], (launch) => tile(launch)[1]];
    const tilesAlong =
      (side: 0 | 1): Reader =>
      (launch) =>
        Math.ceil(sides[side](launch) / this.#tile[side](launch));
    this.grid = [batches, tilesAlong(0), tilesAlong(1)];
    this.#batch = enter(serialCopier(out, planner), gridSpace(out, batchAxes, draft, planner), out.gridIndex(0));

    const stretchOf = (side: 0 | 1, axes: readonly number[], pitch: Reader): Stretch => {
      const name = side === 0 ? "rows" : "columns";
      const length = planner.scalar(out, `tile_${name}`, this.#tile[side]);
      const start = out.mul(out.gridIndex(side + 1), length);
      const end = out.add(start, out.min(length, out.sub(planner.scalar(out, name, sides[side]), start)));
      return {
        space: gridSpace(out, axes, draft, planner),
        pitch: planner.scalar(out, `${name}_pitch`, pitch),
        span: [start, end],
      };
    };
    this.#rows = stretchOf(0, rowAxes, sizesOf(rowAxes).at(-1) as Reader);
    this.#columns = stretchOf(1, columnAxes, paddedLast);
  }

  /** Emits the tile's products, and then the rest of the kernel for each of its points. */
  write(draft: Draft, tiling: Tiling): IrBlock {
    const out = this.#out;
    const sums = tiling.products.map((product) => this.#product(product));
    forEachIn(this.#batch, ALONE, this.#rows, [], (inRow, row) =>
      forEachIn(inRow, this.#team, this.#columns, draft.body, (point, column) => {
        const index = this.#inSums(divide(out, column, this.#team.size)[0], row);
        const results = sums.map((store) => store.load(out, index));
        finishPoint(point, draft, tiling, results);
      }),
    );
    return out.block;
  }

  /** Room for each thread. */
  #own(name: string, { term }: Product, length: Reader): Store {
    const all = this.#planner.temporary(name, term.type, (launch) => this.#threads * length(launch));
    const out = this.#out;
    const start = all.indexOf(
      out,
      out.mul(out.position("threadIndex"), this.#planner.scalar(out, `${name}_length`, length)),
    );
    return storeIn(all.array, term.type, () => start);
  }

  readonly #sumsPitch: Reader = (launch) => this.#tile[0](launch) * this.#team.size + PADDING;
  readonly #panels: Reader = (launch) => this.#tile[1](launch) / this.#team.size;
  #sumsPitchValue: Node | undefined;

  #inSums(panel: Node, row: Node): Node {
    const out = this.#out;
    const inPanel = out.add(out.mul(row, this.#team.size), out.position("localIndex"));
    return out.add(out.mul(panel, this.#sumsPitchValue as Node), inPanel);
  }

  /** Gives the store that holds the product's sums for the tile. */
  #product(product: Product): Store {
    const out = this.#out;
    const { depth, term } = product;
    this.#sumsPitchValue ??= this.#planner.scalar(out, "sums_pitch", this.#sumsPitch);
    const left = this.#own("left", product, (launch) => this.#tile[0](launch) * LEFT_PITCH);
    const right = this.#own("right", product, (launch) => this.#panels(launch) * panelPitch(this.#team));
    const newSums = () => this.#own("sums", product, productOf([this.#panels, this.#sumsPitch]));
    const sums = newSums();
    // After 256 blocks, the sums move up a level and start again, as in `BlockTotals`.
    const isShort =
      !isFloat(term.type) || (depth && this.#planner.ask((launch) => depth(launch) <= STEPS * BLOCK_LENGTH));
    const totals = isShort ? undefined : newSums();

    const space = depthSpace(this.#batch, product);
    const size = sizeOfSpace(out, space);
    // An empty sum takes one block too, which stores its zeros.
    const blocks = out.max(piecesOf(out, size, STEPS), 1);
    out.loop(0, blocks, (block) => {
      const start = out.mul(block, STEPS);
      const count = out.min(out.sub(size, start), STEPS);
      this.#pack(
        product,
        { space, pitch: (space.at(-1) as Side).size, span: [start, out.add(start, count)] },
        left,
        right,
      );
      barrier(out);
      const inLevel = totals ? out.and(block, BLOCK_LENGTH - 1) : block;
      const endsLevel = out.or(
        out.compare("eq", inLevel, BLOCK_LENGTH - 1),
        out.compare("eq", block, out.sub(blocks, 1)),
      );
      this.#multiply(product, count, left, right, (index, value) => {
        const sum = out.add(sums.load(out, index, out.compare("ne", inLevel, 0)), value);
        sums.store(out, index, sum);
        if (totals === undefined) return;
        const earlier = () => totals.load(out, index, out.compare("ge", block, BLOCK_LENGTH));
        out.when(endsLevel, () => totals.store(out, index, out.add(earlier(), sum)));
      });
      barrier(out);
    });
    return totals ?? sums;
  }

  #pack(product: Product, steps: Stretch, left: Store, right: Store): void {
    const { levels, factors } = product;
    const [team, planner] = [this.#team, this.#planner];
    const run = levels.length > 1 ? planner.mostStepsOf(levels.at(-1) as Range) : undefined;
    const hasShortRuns = run !== undefined && planner.ask((launch) => run(launch) < Math.max(team.size / 2, MIN_RUN));
    const block = { batch: this.#batch, team, steps, hasShortRuns };
    packRows(block, factors[0], this.#rows, left);
    packColumns(block, factors[1], this.#columns, right, {
      stage: () => this.#own("staged", product, () => team.size * LEFT_PITCH),
      linesInRegisters: 2 ** Math.max(Math.floor(Math.log2(this.#blockRows)), 1),
    });
  }

  /**
   * Multiplies `count` steps of the packed factors, and hands each vector of sums to `add`. Rows and columns past the
   * tile's edge are multiplied too, from whatever the arrays hold, and nothing uses their sums.
   */
  #multiply(product: Product, count: Node, left: Store, right: Store, add: (index: Node, value: Node) => void): void {
    const out = this.#out;
    const [rows, width] = [this.#blockRows, this.#team.size];
    const piecesIn = ({ span: [start, end] }: Stretch, length: number) => piecesOf(out, out.sub(end, start), length);
    out.loop(0, piecesIn(this.#columns, width), (panel) => {
      const panelStart = out.add(out.mul(panel, panelPitch(this.#team)), out.position("localIndex"));
      out.loop(0, piecesIn(this.#rows, rows), (block) => {
        const blockStart = out.mul(block, rows * LEFT_PITCH);
        const sums = times(rows, () => out.variable(out.constant(product.term.type, 0)));
        out.loop(0, count, (step) => {
          const column = right.load(out, out.add(panelStart, out.mul(step, width)));
          for (const [row, sum] of sums.entries()) {
            const factor = left.load(out, out.add(out.add(blockStart, step), row * LEFT_PITCH));
            sum.set(multiplyAdd(out, product, factor, column, sum.get()));
          }
        });
        for (const [row, sum] of sums.entries())
          add(this.#inSums(panel, out.add(out.mul(block, rows), row)), sum.get());
      });
    });
  }

  get workgroupSize(): number {
    return this.#team.size;
  }
}

export function tileForVectors(draft: Draft, tiling: Tiling, planner: Planner): Draft {
  const writer = new TileWriter(draft, tiling, planner);
  return { body: writer.write(draft, tiling), grid: writer.grid, workgroupSize: writer.workgroupSize };
}
