// The passes, in order, that make the programs for one kind of launch.

import type { IrBlock, Op } from "../../ir/nodes.ts";
import type { ScalarSlot } from "../../ir/program.ts";
import { forEachStatement, writesMemory } from "../../ir/walk.ts";
import { countOperations } from "../analysis/operation-count.ts";
import type { ArraySource, BoundLaunch, KernelTarget, Reader, Stage, Variant } from "../launchable.ts";
import { lowerAtomics } from "../legalize/atomics.ts";
import { closeWithBarriers } from "../legalize/barriers.ts";
import { lowerElements } from "../legalize/elements.ts";
import { expandFunctions, expandOptional } from "../legalize/expand.ts";
import { fenceFloats } from "../legalize/float-fences.ts";
import { pitchImages, roundPixels } from "../legalize/images.ts";
import { lowerScratch } from "../legalize/scratch.ts";
import { lowerTables, type PackedTables } from "../legalize/tables.ts";
import { shareByteWindows } from "../passes/byte-windows.ts";
import { eliminateCommonSubexpressions } from "../passes/common-subexpressions.ts";
import { eliminateDeadCode } from "../passes/dead-code.ts";
import { hoistInvariants } from "../passes/hoist.ts";
import { sampleRounds } from "../passes/sampled-rounds.ts";
import { simplify } from "../passes/simplify.ts";
import { widenAccesses } from "../passes/wide-accesses.ts";
import { chooseSchedule } from "../schedules/choose.ts";
import { useDots } from "../schedules/dots.ts";
import { scheduleElementwise } from "../schedules/elementwise/choose.ts";
import { type Draft, Planner, productOf, type Question } from "../schedules/planner.ts";
import { remarksOn } from "../schedules/remarks.ts";
import { split } from "../schedules/split.ts";
import type { AddressedKernel } from "./addressing.ts";
import { assemble } from "./assemble.ts";
import { foldGrid } from "./grids.ts";
import type { Quantity } from "./quantities.ts";
import { type Assumptions, specialize } from "./specialize.ts";

/** A kernel with what all its variants share. */
export interface PreparedKernel extends AddressedKernel {
  readonly packedTables: PackedTables;
  /** The operations that its body has, so that a pass with nothing to do can be left out. */
  readonly operations: ReadonlySet<Op>;
}

/** Work that can be paused between passes, as those of a very large kernel must be. */
export type Passes<T> = Generator<void, T>;

class Lowering {
  readonly planner: Planner;
  /** As `Variant.remarks`. */
  remarks: Reader<string[]> | undefined;
  readonly #kernel: PreparedKernel;
  readonly #target: KernelTarget;
  readonly #launchGrid: readonly Reader[];

  constructor(kernel: PreparedKernel, target: KernelTarget, launch: BoundLaunch) {
    this.planner = new Planner(kernel, target, launch);
    this.#kernel = kernel;
    this.#target = target;
    this.#launchGrid = launch.grid.map(
      (_, axis) =>
        ({ grid }) =>
          grid[axis] as number,
    );
  }

  *stages(assumptions: Assumptions): Passes<Stage[]> {
    const { planner } = this;
    const { packedTables, operations, faultLog } = this.#kernel;
    let draft: Draft = { body: [], grid: this.#launchGrid, shortAxisSize: assumptions.shortAxisSize };
    draft = yield* this.#run(draft, "specialize", () => specialize(this.#kernel, assumptions));
    if (packedTables.size > 0)
      draft = yield* this.#run(draft, "tables", (body) => lowerTables(body, packedTables, planner));
    if (faultLog !== undefined) {
      draft = yield* this.#run(yield* this.#optimize(draft), "sampled rounds", (body) => sampleRounds(body, faultLog));
    }
    if (!operations.has("range") || this.#target.forInterpreter) {
      this.remarks = remarksOnPoints(this.#kernel, assumptions, this.#launchGrid);
      return yield* this.#finish(draft, undefined);
    }

    draft = yield* this.#optimize(draft);
    if (this.#target.dotLength)
      draft = yield* this.#optimize(yield* this.#run(draft, "dots", (body) => useDots(body, planner)));
    const whole = chooseSchedule(draft, planner);
    if (whole.shared) this.remarks = remarksOn.bind(undefined, draft, whole.shared);
    const parts = this.#target.singleStage ? undefined : split(draft, whole.appetite, planner);
    const stages: Stage[] = [];
    for (const part of parts ?? [draft]) {
      const ready = parts ? yield* this.#optimize(this.#checked(part, "split")) : part;
      if (!hasWrites(ready.body)) continue;
      const schedule = parts ? chooseSchedule(ready, planner) : whole;
      planner.notes.push(...schedule.notes.map((note) => (parts ? `Launch ${stages.length + 1}: ${note}` : note)));
      const perPoint = countOperations(ready.body, (statement) => planner.mostStepsOf(statement));
      const operationCount = productOf([...ready.grid, perPoint, () => 1 / schedule.efficiency]);
      stages.push(...(yield* this.#finish(this.#checked(schedule.write(), "schedule"), operationCount)));
    }
    return stages;
  }

  #checked(draft: Draft, pass: string): Draft {
    this.#target.afterPass?.(draft.body, pass);
    return draft;
  }

  *#run(draft: Draft, name: string, pass: (body: IrBlock) => IrBlock): Passes<Draft> {
    const result = this.#checked({ ...draft, body: pass(draft.body) }, name);
    yield;
    return result;
  }

  *#optimize(given: Draft): Passes<Draft> {
    let draft = yield* this.#run(given, "simplify", simplify);
    draft = yield* this.#run(draft, "hoisting", hoistInvariants);
    draft = yield* this.#run(draft, "common subexpressions", eliminateCommonSubexpressions);
    return yield* this.#run(draft, "dead code", eliminateDeadCode);
  }

  /** Rewrites whatever the target lacks. */
  *#legalize(given: Draft): Passes<Draft> {
    const { planner } = this;
    const target = this.#target;
    const { operations, parameters, memories, dtypes } = this.#kernel;
    let draft = given;
    if (!target.forInterpreter && ATOMICS.some((op) => operations.has(op))) {
      draft = yield* this.#run(draft, "atomics", (body) => lowerAtomics(body, target));
    }
    if (operations.has("reserve")) draft = this.#checked(lowerScratch(draft, planner), "scratch");
    if (parameters.some(({ kind }) => kind === "image")) {
      const rowPitchOf = ({ index }: { index: number }) => memories[index]?.rowPitch as ScalarSlot;
      draft = yield* this.#run(draft, "images", (body) =>
        target.nativeImages ? roundPixels(body) : pitchImages(body, rowPitchOf),
      );
    }
    if (dtypes.length > 0)
      draft = yield* this.#run(draft, "elements", (body) => lowerElements(body, target.float16 === true));
    return target.forInterpreter ? draft : yield* this.#run(draft, "functions", expandFunctions);
  }

  /** From a scheduled draft to a stage, or to none if it writes nothing. */
  *#finish(scheduled: Draft, operationCount: Reader | undefined): Passes<Stage[]> {
    const { planner } = this;
    const target = this.#target;
    let draft = yield* this.#legalize(scheduled);
    if (target.workgroups && !target.forInterpreter) {
      draft = yield* this.#optimize(draft);
      if (operationCount === undefined)
        draft = yield* this.#optimize(this.#checked(scheduleElementwise(draft, planner), "elementwise"));
      draft = yield* this.#run(draft, "wide accesses", (body) => widenAccesses(body, planner));
      if (draft.workgroupSize && !target.workgroups.subgroups)
        draft = yield* this.#run(draft, "barriers", closeWithBarriers);
    }
    if (target.looseFloats) {
      let zero: ScalarSlot | undefined;
      const zeroSlot = () => {
        zero ??= planner.quantities.add("zero", "int32", () => 0).slot;
        return zero;
      };
      draft = yield* this.#run(yield* this.#optimize(draft), "float fences", (body) => fenceFloats(body, zeroSlot));
    }
    if (target.byteWindows) draft = yield* this.#run(draft, "byte windows", shareByteWindows);
    if (!target.forInterpreter) draft = yield* this.#run(draft, "expansion", (body) => expandOptional(body, target));
    draft = yield* this.#optimize(this.#checked(foldGrid(draft, planner), "grid"));
    return hasWrites(draft.body) ? [this.#stageOf(draft, operationCount)] : [];
  }

  #stageOf({ body, grid, shortAxisSize, workgroupSize }: Draft, operationCount: Reader | undefined): Stage {
    const { quantities, sources } = this.planner;
    const { program, origins } = assemble(body);
    this.#target.afterPass?.([...program.uniforms, ...program.body], "assembly");
    const readers = origins.scalar.map((index) => (quantities.all[index] as Quantity).read);
    return {
      program: {
        name: this.#kernel.name,
        gridRank: grid.length as 1 | 2 | 3,
        ...(shortAxisSize && { shortAxisSize }),
        ...(workgroupSize && { workgroupSize }),
        ...program,
      },
      arrays: origins.array.map((index) => sources[index] as ArraySource),
      images: origins.image,
      scalars: (launch) => readers.map((read) => read(launch)),
      grid: grid === this.#launchGrid ? undefined : (launch) => grid.map((size) => size(launch)),
      operationCount,
    };
  }
}

/** It specialises the kernel again when asked, so that a variant keeps no second copy of a large one. */
function remarksOnPoints(kernel: PreparedKernel, assumptions: Assumptions, grid: readonly Reader[]): Reader<string[]> {
  const { shortAxisSize } = assumptions;
  return (launch) => remarksOn({ body: simplify(specialize(kernel, assumptions)), grid, shortAxisSize }, [], launch);
}

const ATOMICS: readonly Op[] = ["atomicAdd", "atomicMin", "atomicMax"];

function hasWrites(body: IrBlock): boolean {
  let found = false;
  forEachStatement(body, (statement) => {
    found ||= writesMemory(statement);
  });
  return found;
}

/** Makes the variant for `launch`. It also serves each launch with the same assumptions and answers. */
export function* lower(
  kernel: PreparedKernel,
  target: KernelTarget,
  launch: BoundLaunch,
  assumptions: Assumptions,
): Passes<{ variant: Variant; questions: readonly Question[] }> {
  const lowering = new Lowering(kernel, target, launch);
  const stages = yield* lowering.stages(assumptions);
  const { temporaries, notes, questions } = lowering.planner;
  const tables = [
    ...new Set(stages.flatMap(({ arrays }) => arrays.filter((each) => typeof each === "object" && "bytes" in each))),
  ];
  return { variant: { stages, temporaries, tables, schedule: notes, remarks: lowering.remarks }, questions };
}
