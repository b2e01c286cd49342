// A product on a GPU. A workgroup takes one tile of the result, and its invocations form a square, each with a block
// of sums in registers. For each slab of the depth, they evaluate both factors once, into shared arrays laid out as
// [step][row] and [step][column], and then multiply those.

import type { WorkgroupTarget } from "../../../contract/kernel.ts";
import type { Copier } from "../../../ir/copier.ts";
import { type Cell, Emitter } from "../../../ir/emitter.ts";
import type { Node } from "../../../ir/nodes.ts";
import type { ArraySlot } from "../../../ir/program.ts";
import { bitsOf, isFloat } from "../../../ir/types.ts";
import { flatten } from "../../../ir/walk.ts";
import { isDenseAlong } from "../../analysis/strides.ts";
import type { Reader } from "../../launchable.ts";
import { divide, forEachPiece, piecesOf, times } from "../counting.ts";
import { type Draft, type Planner, productOf } from "../planner.ts";
import { BLOCK_LENGTH, BlockTotals, serialCopier } from "../ranges.ts";
import { barrier } from "../teams.ts";
import type { Factor, Product, Tiling } from "./recognize.ts";
import {
  depthSpace,
  enter,
  evaluate,
  finishPoint,
  gridSpace,
  multiplyAdd,
  type Side,
  type Space,
  sizeOfSpace,
} from "./spaces.ts";

/** This many neighbours can be one 16-byte access, to shared memory and to a factor's array. */
const RUN = 4;
/** Added to a shared array's pitch, so that the invocations that fill one column of it use different banks. */
const PADDING = 4;
/** Up to this depth, sums are not kept in blocks, which would take three times the registers. */
const SHALLOW = 8192;
/** A large GPU has about this many processors, and each needs a tile. */
const PROCESSORS = 128;
/** The rest of the kernel is written once for each of an invocation's sums. This bounds the statements in all. */
const MAX_EPILOGUE_STATEMENTS = 4096;

/** The rows or the columns of a tile. */
interface Edge {
  readonly space: Space;
  readonly count: Node;
  readonly lastSize: Reader;
  /** How many of them one invocation has, and the tile. */
  readonly own: number;
  readonly length: number;
  /** The tile's first, and where each of this invocation's lies in the tile. */
  readonly start: Node;
  readonly offsets: readonly Node[];
}

/** The most sums along each side of an invocation's block. */
function largestBlock(
  { body }: Draft,
  { products }: Tiling,
  tilesOf: (side: number) => Reader,
  planner: Planner,
): number {
  const sums = products.map(({ sum }) => sum);
  const epilogue = flatten(body).length - flatten(sums).length;
  const isLight = ({ term, depth }: Product) =>
    bitsOf(term.type) === 32 && products.length === 1 && depth && planner.ask((launch) => depth(launch) <= SHALLOW);
  const largest = products.every(isLight) && planner.ask((launch) => tilesOf(8)(launch) >= PROCESSORS) ? 8 : 4;
  return [largest, 4, 2].find((side) => side * side * epilogue <= MAX_EPILOGUE_STATEMENTS) ?? 1;
}

class TileWriter {
  readonly out = new Emitter();
  readonly size: number;
  readonly grid: readonly Reader[];
  readonly #planner: Planner;
  readonly #batch: Copier;
  readonly #edges: readonly [rows: Edge, columns: Edge];
  /** The steps in one slab of the depth. */
  readonly #slab: number;
  readonly #shared = new Map<string, ArraySlot>();

  constructor(draft: Draft, tiling: Tiling, planner: Planner) {
    const { out } = this;
    const { maxSize } = planner.target.workgroups as WorkgroupTarget;
    const side = maxSize >= 256 ? 16 : 8;
    const sizesOf = (axes: readonly number[]) => axes.map((axis) => draft.grid[axis] as Reader);
    const batches = productOf(sizesOf(tiling.batchAxes));
    const [rows, columns] = [productOf(sizesOf(tiling.rowAxes)), productOf(sizesOf(tiling.columnAxes))];
    const tilesAlong =
      (count: Reader, own: number): Reader =>
      (launch) =>
        Math.ceil(count(launch) / (side * own));
    const largest = largestBlock(
      draft,
      tiling,
      (own) => productOf([batches, tilesAlong(rows, own), tilesAlong(columns, own)]),
      planner,
    );

    const places = divide(out, out.position("localIndex"), side);
    const edgeOf = (which: 0 | 1, axes: readonly number[], count: Reader): Edge => {
      const own = planner.ask(
        (launch) => [1, 2, 4].find((each) => each < largest && side * each >= count(launch)) ?? largest,
      );
      const run = Math.min(own, RUN);
      // Neighbouring invocations have neighbouring runs, so that their loads from shared memory do not conflict.
      const offsets = times(own, (at) =>
        out.add(out.mul(places[which], run), Math.floor(at / run) * side * run + (at % run)),
      );
      return {
        space: gridSpace(out, axes, draft, planner),
        count: planner.scalar(out, which === 0 ? "rows" : "columns", count),
        lastSize: sizesOf(axes).at(-1) as Reader,
        own,
        length: side * own,
        start: out.mul(out.gridIndex(which + 1), side * own),
        offsets,
      };
    };
    this.#planner = planner;
    this.size = side * side;
    this.#edges = [edgeOf(0, tiling.rowAxes, rows), edgeOf(1, tiling.columnAxes, columns)];
    this.#slab =
      largest === 8 || tiling.products.length > 1 || bitsOf(tiling.products[0]?.term.type ?? "int32") === 64 ? 8 : 16;
    this.grid = [batches, tilesAlong(rows, this.#edges[0].own), tilesAlong(columns, this.#edges[1].own)];
    this.#batch = enter(serialCopier(out, planner), gridSpace(out, tiling.batchAxes, draft, planner), out.gridIndex(0));
  }

  /** Emits the tile's products, and then the rest of the kernel for each of this invocation's points. */
  write(draft: Draft, tiling: Tiling): void {
    const { out } = this;
    const [rows, columns] = this.#edges;
    const sums = tiling.products.map((product) => this.#product(product));
    const forEachOwn = (copier: Copier, edge: Edge, visit: (copier: Copier, at: number) => void): void => {
      for (const [at, offset] of edge.offsets.entries()) {
        out.when(out.compare("lt", offset, out.sub(edge.count, edge.start)), () =>
          visit(enter(copier, edge.space, out.add(edge.start, offset)), at),
        );
      }
    };
    forEachOwn(this.#batch, rows, (inRow, row) =>
      forEachOwn(inRow, columns, (point, column) =>
        finishPoint(
          point,
          draft,
          tiling,
          sums.map((block) => block[row * columns.own + column] as Node),
        ),
      ),
    );
  }

  /** Gives this invocation's sums, row by row. */
  #product(product: Product): Node[] {
    const { out } = this;
    const { term, depth } = product;
    const space = depthSpace(this.#batch, product);
    const size = sizeOfSpace(out, space);
    const count = this.#edges[0].own * this.#edges[1].own;
    const sumsOver = (start: Node, end: Node): Node[] => {
      const sums = times(count, () => out.variable(out.constant(term.type, 0)));
      out.loop(0, piecesOf(out, out.sub(end, start), this.#slab), (slab) => {
        const first = out.add(start, out.mul(slab, this.#slab));
        const staged = ([0, 1] as const).map((which) =>
          this.#stage(product, which, space, first, out.sub(size, first)),
        );
        barrier(out);
        this.#multiply(product, staged, sums);
        barrier(out);
      });
      return sums.map((sum) => sum.get());
    };
    if (!isFloat(term.type) || (depth && this.#planner.ask((launch) => depth(launch) <= SHALLOW)))
      return sumsOver(out.int(0), size);
    const totals = times(count, () => new BlockTotals(out, term.type));
    forEachPiece(out, [out.int(0), size], BLOCK_LENGTH, (bounds, ordinal) => {
      for (const [at, sum] of sumsOver(...bounds).entries()) totals[at]?.add(sum, ordinal);
    });
    return totals.map((total) => total.get());
  }

  /** Fills a shared array with a factor's values for the slab from `first` on, and with zeros past the edges. */
  #stage(product: Product, which: 0 | 1, steps: Space, first: Node, stepsLeft: Node): ArraySlot {
    const { out } = this;
    const [edge, factor]: [Edge, Factor] = [this.#edges[which], product.factors[which]];
    const { type } = product.term;
    const pitch = edge.length + PADDING;
    const key = `${which} ${type}`;
    const array =
      this.#shared.get(key) ?? this.#planner.sharedArray(which === 0 ? "left" : "right", type, this.#slab * pitch);
    this.#shared.set(key, array);

    // Neighbouring invocations go the way in which the factor loads densely, each with a run where whole ones fit.
    const isDense = (space: Space) => isDenseAlong(factor.statements, (space.at(-1) as Side).direction);
    const alongSteps = isDense(steps) && !isDense(edge.space);
    const runsIn = alongSteps ? this.#planner.lengthOf(product.levels.at(-1) as Product["sum"]) : edge.lastSize;
    const elements = edge.length * this.#slab;
    const takesRuns =
      elements >= RUN * this.size && runsIn && this.#planner.ask((launch) => runsIn(launch) % RUN === 0);
    const run = takesRuns ? RUN : 1;
    for (let done = 0; done < elements; done += run * this.size) {
      const element = out.add(out.position("localIndex"), done / run);
      const [outer, inner] = divide(out, element, (alongSteps ? this.#slab : edge.length) / run);
      const [offset, step] = alongSteps ? [outer, out.mul(inner, run)] : [out.mul(inner, run), outer];
      const storeRun = (valueAt: (further: number) => Node): void => {
        const index = out.add(out.mul(step, pitch), offset);
        for (const [further, value] of times(run, valueAt).entries())
          out.store(array, out.add(index, further * (alongSteps ? pitch : 1)), value);
      };
      const valueAt = (further: number): Node => {
        const onEdge = enter(this.#batch, edge.space, out.add(edge.start, offset), alongSteps ? 0 : further);
        return evaluate(enter(onEdge, steps, out.add(first, step), alongSteps ? further : 0), factor);
      };
      const isInside = out.and(
        out.compare("lt", offset, out.sub(edge.count, edge.start)),
        out.compare("lt", step, stepsLeft),
      );
      const fill = () =>
        out.when(
          isInside,
          () => storeRun(valueAt),
          () => storeRun(() => out.constant(type, 0)),
        );
      if (elements - done >= run * this.size) fill();
      else out.when(out.compare("lt", element, elements / run), fill);
    }
    return array;
  }

  #multiply(product: Product, staged: readonly ArraySlot[], sums: readonly Cell[]): void {
    const { out } = this;
    out.loop(0, this.#slab, (step) => {
      const [lefts, rights] = this.#edges.map(({ offsets, length }, which) =>
        offsets.map((offset) => out.load(staged[which] as ArraySlot, out.add(out.mul(step, length + PADDING), offset))),
      ) as [Node[], Node[]];
      for (const [at, sum] of sums.entries()) {
        const [left, right] = [lefts[Math.floor(at / rights.length)], rights[at % rights.length]] as [Node, Node];
        sum.set(multiplyAdd(out, product, left, right, sum.get()));
      }
    });
  }
}

export function tileForWorkgroups(draft: Draft, tiling: Tiling, planner: Planner): Draft {
  // Each type has shared arrays of its own, and there is sure to be room for those of one.
  const products = tiling.products.filter(({ term }) => term.type === tiling.products[0]?.term.type);
  const writer = new TileWriter(draft, { ...tiling, products }, planner);
  writer.write(draft, { ...tiling, products });
  return { body: writer.out.block, grid: writer.grid, workgroupSize: writer.size };
}
