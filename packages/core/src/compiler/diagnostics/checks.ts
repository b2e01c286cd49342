// The checks of a checked device, as kernels.
//
// A check inside a sum would keep it from being tiled. So the checks are a dry run of their own, which computes indices
// and conditions and nothing else, and the user's kernel then runs as it is. Those that a launch proves fold away.
// A race takes two dry runs: one notes which point stores each element, and the next looks that up at each load.

import { Copier } from "../../ir/copier.ts";
import { type Emitter, indexValue } from "../../ir/emitter.ts";
import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import type { ArraySlot, ScalarSlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { flatten, guardOf, memoryOf, readsMemory, stepOf, writesMemory } from "../../ir/walk.ts";
import type { Launchable, ParameterDefinition } from "../launchable.ts";
import { TracedLaunchable } from "../lowering/variants.ts";
import { flattenIndices, times } from "../schedules/counting.ts";
import type { TracedKernel } from "../traced.ts";
import { dryRunOf } from "./dry-run.ts";
import { emitFault, FAULT_LOG, type Site } from "./fault-log.ts";
import { withParameters } from "./parameters.ts";

/** What checks the launches of one kernel that have one rank of grid, and the same arguments alike. */
export interface Checks {
  readonly sites: readonly Site[];
  /** Takes the kernel's arguments, then the fault log, then what `marker` takes after those arguments. */
  readonly checker: Launchable;
  /** Whether the checker is the kernel itself, as an index depends on what it has stored. */
  readonly runsKernel: boolean;
  /** The positions of the outputs that points may race on. */
  readonly contested: readonly number[];
  /** Takes the kernel's arguments, an int32 array of zeros as long as each contested output, and the grid's sizes. */
  readonly marker: Launchable | undefined;
}

/** A scan's term may not store, so a `parallel` that can be checked goes over it first. */
function withScanTermsRepeated(body: IrBlock): IrBlock {
  return rewrite(body, (statement, out) => {
    if (statement.op === "range" && statement.kind === "scan") {
      const repeat = out.region([indexValue()], (index) =>
        new Copier(out).inline(stepOf(statement), [index]).slice(0, 0),
      );
      out.range("parallel", statement.operands, [repeat]);
    }
    return out.emit(statement);
  });
}

/** Has `addCheck` emit something before each access, but for those in regions that may not store. */
function beforeAccesses(body: IrBlock, addCheck: (access: Statement, out: Emitter) => void): IrBlock {
  const sealedRegions = flatten(body).flatMap((each) =>
    each.op === "range" ? (each.regions[each.kind === "scan" ? 0 : 1] ?? []) : [],
  );
  const sealed = new Set(sealedRegions.flatMap((region) => flatten(region.body)));
  return rewrite(body, (statement, out, original) => {
    if (guardOf(statement)?.op === "inside" && !sealed.has(original)) addCheck(statement, out);
    return out.emit(statement);
  });
}

const indicesOf = (access: Statement): readonly Node[] => (guardOf(access) as Node).operands;

class CheckBuilder {
  readonly sites: Site[] = [];
  readonly #kernel: TracedKernel;
  readonly #gridRank: number;
  readonly #aliases: readonly number[] | undefined;
  readonly #gridSizes: readonly ScalarSlot[];

  constructor(kernel: TracedKernel, gridRank: number, aliases: readonly number[] | undefined) {
    this.#kernel = { ...kernel, body: withScanTermsRepeated(kernel.body) };
    this.#gridRank = gridRank;
    this.#aliases = aliases;
    this.#gridSizes = times(gridRank, (axis) => ({ kind: "scalar", index: -1, name: `grid${axis}`, type: "int32" }));
  }

  build(): Checks {
    const { body } = this.#kernel;
    const bounded = this.#withBoundsChecks(body);
    const contested = this.#findContested();
    const storers = new Map(contested.map((position) => [position, { ...FAULT_LOG, name: "storers" }]));
    const added = [...storers.values(), ...this.#gridSizes];
    const marker = contested.length > 0 ? this.#dryRun(this.#withMarks(body, storers), added) : undefined;
    const racing = marker && this.#dryRun(this.#withRaceChecks(bounded, storers), [FAULT_LOG, ...added]);
    if (racing) return { sites: this.sites, checker: racing, runsKernel: false, contested, marker };
    const apart = this.#dryRun(bounded, [FAULT_LOG]);
    const checker = apart ?? new TracedLaunchable(withParameters({ ...this.#kernel, body: bounded }, [FAULT_LOG]));
    return { sites: this.sites, checker, runsKernel: apart === undefined, contested: [], marker: undefined };
  }

  #dryRun(body: IrBlock, added: readonly (ArraySlot | ScalarSlot)[]): Launchable | undefined {
    const dry = dryRunOf({ ...this.#kernel, body }, this.#aliases);
    if (dry === undefined) return undefined;
    const faultLog = added[0] === FAULT_LOG ? dry.parameters.length : undefined;
    return new TracedLaunchable({ ...withParameters(dry, added), name: `${dry.name} (check)`, faultLog });
  }

  /** The first parameter that is the same view as the memory of `access`. */
  #viewOf(access: Statement): number {
    const { index } = memoryOf(access) as ArraySlot;
    return this.#aliases?.[index] ?? index;
  }

  /** Those that are both loaded and stored, unless the indices show that each point keeps to elements of its own. */
  #findContested(): number[] {
    const { body, parameters } = this.#kernel;
    const accesses = flatten(body).filter((each) => /^(load|store)$/.test(each.op) && guardOf(each)?.op === "inside");
    return [...parameters.keys()].filter((position) => {
      const own = accesses.filter((each) => this.#viewOf(each) === position);
      if (!own.some(readsMemory) || !own.some(writesMemory)) return false;
      const lists = own.map(indicesOf);
      const first = lists[0] as readonly Node[];
      const isAxis = (index: Node | undefined, axis: number) => index?.op === "gridIndex" && index.axis === axis;
      const separates = (axis: number) => first.some((_, at) => lists.every((list) => isAxis(list[at], axis)));
      return lists.some(({ length }) => length !== first.length) || !times(this.#gridRank, separates).every(Boolean);
    });
  }

  #addFault(out: Emitter, isFault: Node, access: Statement, race?: { output: string; storer: Node }): void {
    const slot = memoryOf(access) as ArraySlot;
    const indices = indicesOf(access);
    const site = this.sites.push({
      verb: !writesMemory(access) ? "loads" : readsMemory(access) ? "updates" : "stores to",
      name: slot.name,
      rank: indices.length,
      memory: this.#kernel.privateShapes.get(slot) ?? slot.index,
      ...(race && { output: race.output }),
    });
    emitFault(out, isFault, site - 1, this.#gridRank, race ? [...indices, race.storer] : indices);
  }

  #withBoundsChecks(body: IrBlock): IrBlock {
    // The channels of a pixel share a guard.
    const checked = new Set<Node>();
    return beforeAccesses(body, (access, out) => {
      const guard = guardOf(access) as Node & { mayMiss: boolean };
      if (!guard.mayMiss && !checked.has(guard)) this.#addFault(out, out.unary("not", guard), access);
      checked.add(guard);
    });
  }

  /** From 1, so that 0 is nobody's. */
  #pointNumber(out: Emitter): Node {
    const point = times(this.#gridRank, (axis) => out.gridIndex(axis));
    const sizes = this.#gridSizes.map((size) => out.scalar(size));
    return out.add(flattenIndices(out, point, sizes), 1);
  }

  #withMarks(body: IrBlock, storers: ReadonlyMap<number, ArraySlot>): IrBlock {
    return beforeAccesses(body, (access, out) => {
      const array = storers.get(this.#viewOf(access));
      if (array && access.op === "store")
        out.store(array, access.operands[0], this.#pointNumber(out), access.operands[1]);
    });
  }

  #withRaceChecks(body: IrBlock, storers: ReadonlyMap<number, ArraySlot>): IrBlock {
    return beforeAccesses(body, (access, out) => {
      const view = this.#viewOf(access);
      const array = storers.get(view);
      if (array === undefined || access.op !== "load") return;
      const storer = out.load(array, ...access.operands);
      const isFault = out.and(out.compare("ne", storer, 0), out.compare("ne", storer, this.#pointNumber(out)));
      const { name } = this.#kernel.parameters.find(
        (each, position) => (this.#aliases?.[position] ?? position) === view && "writes" in each && each.writes,
      ) as ParameterDefinition;
      this.#addFault(out, isFault, access, { output: name, storer });
    });
  }
}

export function buildChecks(kernel: TracedKernel, gridRank: number, aliases: readonly number[] | undefined): Checks {
  return new CheckBuilder(kernel, gridRank, aliases).build();
}
