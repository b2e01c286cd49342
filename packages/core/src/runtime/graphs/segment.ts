import type { GraphCommand, GraphImpl } from "../../contract/graph.ts";
import type { DeviceContext, DeviceQueue } from "../device/context.ts";
import type { Allocation } from "../memory/allocation.ts";
import { blockOf, subView } from "../memory/view.ts";
import type { Access, Replay, Step, Work } from "../ordering/work.ts";

/** Whether a backend's graph could hold it. */
function isPlain(context: DeviceContext, step: Step): step is Work {
  if (step.kind === "copy") return step.accesses.every(({ range }) => range.allocation.context === context);
  return step.kind === "launch" || step.kind === "fill" || step.kind === "marker";
}

function commandsOf(work: Work): GraphCommand[] {
  if (work.kind === "launch")
    return work.launches().map((launch) => ({ kind: "launch", kernel: launch.kernel, launch }));
  if (work.kind === "fill") return [{ kind: "fill", destination: blockOf(work.destination), pattern: work.pattern }];
  return work.kind === "copy"
    ? [{ kind: "copy", source: blockOf(work.source), destination: blockOf(work.destination) }]
    : [];
}

/** One access for each allocation, which is all that ordering goes by. Its range is empty, so no mapping is in its way. */
function mergeAccesses(works: readonly Work[]): Access[] {
  const merged = new Map<Allocation, Access>();
  for (const { range, mode } of works.flatMap(({ accesses }) => accesses)) {
    if (mode === "read" && merged.has(range.allocation)) continue;
    merged.set(range.allocation, { range: subView(range, 0, 0), mode: mode === "read" ? mode : "update" });
  }
  return [...merged.values()];
}

/** A run of a graph's steps, which the backend gets as one command where it can. */
export class Segment {
  readonly #context: DeviceContext;
  readonly #steps: readonly Step[];
  /** Whether the backend has yet to be asked for a graph. */
  #isUntried: boolean;
  #replay: Replay | undefined;
  /** One for each pending replay, and one until `dispose`. */
  #holds = 1;

  private constructor(context: DeviceContext, steps: readonly Step[], arePlain: boolean) {
    this.#context = context;
    this.#steps = steps;
    this.#isUntried = arePlain && context.impl.createGraph !== undefined;
  }

  static divide(context: DeviceContext, steps: readonly Step[]): Segment[] {
    const runs: { steps: Step[]; arePlain: boolean }[] = [];
    for (const step of steps) {
      const [last, arePlain] = [runs.at(-1), isPlain(context, step)];
      if (last?.arePlain === arePlain) last.steps.push(step);
      else runs.push({ steps: [step], arePlain });
    }
    return runs.map((run) => new Segment(context, run.steps, run.arePlain));
  }

  issue(queue: DeviceQueue, isOneByOne: boolean): void {
    if (this.#isUntried && !isOneByOne) this.#prepare(this.#steps as readonly Work[]);
    if (isOneByOne || this.#replay === undefined) {
      for (const step of this.#steps) queue.add(step);
      return;
    }
    this.#holds++;
    queue.issue(this.#replay, this.#release);
  }

  dispose(): void {
    this.#release();
  }

  readonly #release = (): void => {
    if (--this.#holds === 0) this.#replay?.graph.dispose();
  };

  #prepare(parts: readonly Work[]): void {
    if (parts.some((work) => work.kind === "launch" && work.pending() !== undefined)) return;
    this.#isUntried = false;
    let graph: GraphImpl | undefined;
    try {
      const commands = parts.flatMap(commandsOf);
      if (commands.length > 1) graph = this.#context.impl.createGraph?.(commands);
    } catch {
      // One by one, a command that cannot run fails alone, and says why.
    }
    if (graph) this.#replay = { kind: "replay", label: "a replay", accesses: mergeAccesses(parts), graph, parts };
  }
}
