// The schedule for few points with long ranges. Each long range gets a launch of its own, whose points each take one
// chunk of it and store that chunk's result. Later launches combine those, and a last one does the rest of the kernel.
// The chunks follow from the launch's shape alone, so the result does not depend on how many threads there are.

import { roundUp } from "@halyard/bytes";
import { Copier } from "../../ir/copier.ts";
import { boundValue, Emitter, indexValue } from "../../ir/emitter.ts";
import type { IrBlock, Node, Range, Region, Statement } from "../../ir/nodes.ts";
import { blocksOf, flatten, memoryOf, readsMemory, repeats, stepOf, writesMemory } from "../../ir/walk.ts";
import type { Reader } from "../launchable.ts";
import { flattenIndices, times } from "./counting.ts";
import { type Draft, type Planner, productOf, type Store } from "./planner.ts";

/** What the schedule of the chunks needs to keep a device busy. */
export interface Appetite {
  /** The points that it would like to have, counting each chunk as one. */
  readonly points: number;
  /** The fewest innermost steps that are worth a chunk. */
  readonly chunkSteps: number;
}

/** Fewer do not pay for the further launch. */
const MIN_CHUNKS = 4;
const MAX_CHUNKS = 1024;
/** A long chunk is a multiple of this, so that it is whole vectors, and starts where a cache line does. */
const CHUNK_MULTIPLE = 64;

interface Cut {
  readonly range: Range;
  readonly chunkLength: Reader;
  readonly chunks: Reader;
}

/** How many innermost steps a block takes, as far as the host knows. */
function stepsIn(block: IrBlock, planner: Planner): Reader {
  const parts = block.flatMap((statement) => {
    const length = repeats(statement) ? planner.lengthOf(statement) : undefined;
    return blocksOf(statement).map((inner) => productOf([stepsIn(inner, planner), ...(length ? [length] : [])]));
  });
  return (launch) => parts.reduce((most, steps) => Math.max(most, steps(launch)), 1);
}

function cutOf(range: Range, points: Reader, appetite: Appetite, planner: Planner): Cut | undefined {
  const length = planner.lengthOf(range);
  if (length === undefined) return undefined;
  const steps = stepsIn([range], planner);
  const wanted: Reader = (launch) => {
    const work = steps(launch);
    // Every chunk of a later launch combines all the chunks of this one, which must cost it less than its own steps.
    const affordable = Math.min(work / appetite.chunkSteps, Math.sqrt(work) / 2);
    return Math.floor(Math.min(MAX_CHUNKS, appetite.points / points(launch), affordable, length(launch)));
  };
  if (!planner.ask((launch) => wanted(launch) >= MIN_CHUNKS)) return undefined;
  const chunkLength: Reader = (launch) => {
    const even = Math.ceil(length(launch) / wanted(launch));
    return even > CHUNK_MULTIPLE ? roundUp(even, CHUNK_MULTIPLE) : even;
  };
  return { range, chunkLength, chunks: (launch) => Math.ceil(length(launch) / chunkLength(launch)) };
}

/** What comes before a long range is computed again by each later launch, and stores only in the last. */
function obstacleTo(body: IrBlock, ranges: readonly Statement[]): string | undefined {
  const all = flatten(body);
  if (all.some(({ op }) => op === "reserve")) return "a scratch array does not last from one launch to the next";
  const early = flatten(
    body.slice(0, body.indexOf(ranges.at(-1) as Statement)).filter((each) => !ranges.includes(each)),
  );
  const written = new Set(all.filter(writesMemory).map(memoryOf));
  const usedByRanges = new Set(flatten(ranges).map(memoryOf));
  const clash = early.find(
    (each) => (readsMemory(each) ? written : usedByRanges).has(memoryOf(each)) && memoryOf(each),
  );
  return clash && `the output ${memoryOf(clash)?.name} is used before a long range, outside it`;
}

class Splitter {
  readonly #draft: Draft;
  readonly #planner: Planner;
  readonly #cuts: ReadonlyMap<Statement, Cut>;
  /** For each range, a store for each of its results, with an element for each chunk and point. */
  readonly #partials = new Map<Statement, Store[]>();

  constructor(draft: Draft, cuts: readonly Cut[], planner: Planner) {
    this.#draft = draft;
    this.#planner = planner;
    this.#cuts = new Map(cuts.map((cut) => [cut.range, cut]));
    for (const { range, chunks } of cuts) {
      const length = productOf([chunks, ...draft.grid]);
      this.#partials.set(
        range,
        range.results.map(({ type }) => planner.temporary("partials", type, length)),
      );
    }
  }

  drafts(): Draft[] {
    const chunked = [...this.#cuts.values()].flatMap((cut) =>
      cut.range.kind === "scan"
        ? [this.#chunks(cut, "totals"), this.#chunks(cut, "each")]
        : [this.#chunks(cut, "totals")],
    );
    const out = new Emitter();
    const point = times(this.#draft.grid.length, (axis) => out.gridIndex(axis));
    this.#copierAt(out, point, true).copyAll(this.#draft.body);
    return [...chunked, { ...this.#draft, body: out.block }];
  }

  /** A copier that puts the combination of its chunks' results in place of each long range. */
  #copierAt(out: Emitter, point: readonly Node[], keepsStores: boolean): Copier {
    const copier = new Copier(out, (statement, inner) => {
      const cut = this.#cuts.get(statement);
      if (cut === undefined) return !keepsStores && writesMemory(statement);
      const chunks = this.#planner.scalar(out, "chunks", cut.chunks);
      inner.bind(cut.range.results, this.#combine(inner, cut, point, chunks));
      return true;
    });
    return copier.bindAxes([...point.keys()], point);
  }

  #positionOf(out: Emitter, chunk: Node, point: readonly Node[]): Node {
    const sizes = this.#draft.grid.map((size, axis) => this.#planner.scalar(out, `grid${axis}`, size));
    return flattenIndices(out, [chunk, ...point], [chunk, ...sizes]);
  }

  /** Emits the combination of the results of the first `count` chunks. */
  #combine(copier: Copier, { range, chunks }: Cut, point: readonly Node[], count: Node): readonly Node[] {
    const { out } = copier;
    const { kind } = range;
    const partials = this.#partials.get(range) as Store[];
    const partialsAt = (chunk: Node) => partials.map((store) => store.load(out, this.#positionOf(out, chunk, point)));
    const findsIndex = kind === "argMax" || kind === "argMin";
    const step = out.region([indexValue()], (chunk) => partialsAt(chunk).slice(0, findsIndex ? 1 : undefined));
    this.#planner.limitSteps(step.parameters[0] as Node, chunks);
    const results = this.#like(range, copier, [out.int(0), count], step);
    return findsIndex ? [results[0] as Node, partialsAt(results[1] as Node)[1] as Node] : results;
  }

  /** Emits a range that combines the terms of `step` as `range` does its own. For a scan, that is a sum. */
  #like(range: Range, copier: Copier, bounds: readonly [Node, Node], step: Region): readonly Node[] {
    const { out } = copier;
    if (range.kind !== "reduce") return out.range(range.kind === "scan" ? "sum" : range.kind, bounds, [step]);
    const combine = range.regions[1] as Region;
    const parameters = combine.parameters.map(({ type }) => boundValue(type));
    const identity = range.operands.slice(2).map((value) => copier.of(value));
    return out.range(
      "reduce",
      [...bounds, ...identity],
      [step, out.region(parameters, (...args) => copier.inline(combine, args))],
    );
  }

  /** The launch that stores each chunk's results, or that calls a scan's `each` once those are known. */
  #chunks(cut: Cut, job: "totals" | "each"): Draft {
    const { range, chunkLength, chunks } = cut;
    const { body, grid } = this.#draft;
    const out = new Emitter();
    const [chunk, ...point] = times(grid.length + 1, (axis) => out.gridIndex(axis)) as [Node, ...Node[]];
    const before = this.#copierAt(out, point, false).copyAll(body.slice(0, body.indexOf(range)));
    const copier = before.fork(() => false);

    const length = this.#planner.scalar(out, "chunkLength", chunkLength);
    const start = out.add(copier.of(range.operands[0]), out.mul(chunk, length));
    const left = out.bitcast("uint32", out.sub(copier.of(range.operands[1]), start));
    const bounds = [start, out.add(start, out.bitcast("int32", out.min(left, out.bitcast("uint32", length))))] as const;
    const step = out.region([indexValue()], (index) => copier.inline(stepOf(range), [index]));
    this.#planner.limitSteps(step.parameters[0] as Node, chunkLength);

    if (job === "totals") {
      const results = this.#like(range, copier, bounds, step);
      for (const [position, store] of (this.#partials.get(range) as Store[]).entries()) {
        store.store(out, this.#positionOf(out, chunk, point), results[position] as Node);
      }
    } else {
      const [earlier] = this.#combine(copier, cut, point, chunk) as [Node];
      const each = out.region([indexValue(), boundValue(earlier.type)], (index, sumSoFar) =>
        copier.inline(range.regions[1] as Region, [index, out.add(earlier, sumSoFar)]),
      );
      out.range("scan", bounds, [step, each]);
    }
    return { body: out.block, grid: [chunks, ...grid] };
  }
}

/** The launches to run in place of `draft`; undefined where it is better, or only possible, as one. */
export function split(draft: Draft, appetite: Appetite, planner: Planner): Draft[] | undefined {
  const points = productOf(draft.grid);
  const cuts = draft.body.flatMap((each) => (each.op === "range" && cutOf(each, points, appetite, planner)) || []);
  if (cuts.length === 0) return undefined;
  const ranges = cuts.map(({ range }) => range);
  const obstacle = obstacleTo(draft.body, ranges);
  const kinds = ranges.map(({ kind }) => kind).join(", ");
  planner.notes.push(
    obstacle === undefined
      ? `Split: there are few points, so each long range (${kinds}) is cut into chunks, in launches of its own.`
      : `Not split, though there are few points: ${obstacle}.`,
  );
  return obstacle === undefined ? new Splitter(draft, cuts, planner).drafts() : undefined;
}
