import { HalyardError } from "../../base/error.ts";
import type { DeviceContext, DeviceQueue } from "../device/context.ts";
import type { Allocation } from "../memory/allocation.ts";
import { type View, wholeView } from "../memory/view.ts";
import { recording } from "../ordering/recording.ts";
import type { Access, Step, Work } from "../ordering/work.ts";
import { Segment } from "./segment.ts";

/** What a graph has besides its steps. */
export interface Belongings {
  /** Allocations that were disposed during the capture, and that its steps may use all the same. */
  readonly temporaries: ReadonlySet<Allocation>;
  /** These keep the temporaries' storage. */
  readonly holders: readonly Allocation[];
  /** The graphs whose steps it has among its own, each with what keeps the collector from disposing it. */
  readonly inner: ReadonlyMap<Graph, object>;
}

/** Memory of the user's that a replay needs. */
interface Argument {
  readonly view: View;
  readonly step: Step;
  readonly access: Access;
}

/** Steps that can be issued again and again. */
export class Graph {
  readonly context: DeviceContext;
  #contents: { segments: Segment[]; args: Argument[]; peers: Set<DeviceContext>; belongings: Belongings } | undefined;

  constructor(context: DeviceContext, steps: readonly Step[], given: Belongings) {
    const nested = [...given.inner.keys()].flatMap((graph) => graph.#contents?.belongings ?? []);
    const temporaries = new Set([given, ...nested].flatMap((each) => [...each.temporaries]));
    const inner = new Map([given, ...nested].flatMap((each) => [...each.inner]));
    const args = new Map<View, Argument>();
    for (const step of steps) {
      for (const access of step.accesses) {
        const view = access.range;
        if (!temporaries.has(view.allocation) && !args.has(view)) args.set(view, { view, step, access });
      }
    }
    // A temporary is new in each replay, so it does not bear the marks of an earlier one's failure.
    const accesses = [...temporaries].map((each): Access => ({ range: wholeView(each), mode: "overwrite" }));
    const renewal: Work[] = accesses.length > 0 ? [{ kind: "marker", label: "a replay", accesses }] : [];
    this.context = context;
    this.#contents = {
      segments: Segment.divide(context, [...renewal, ...steps]),
      args: [...args.values()],
      peers: new Set([...args.keys()].map(({ allocation }) => allocation.context).filter((each) => each !== context)),
      belongings: { temporaries, holders: given.holders, inner },
    };
  }

  get isDisposed(): boolean {
    return this.#contents === undefined;
  }

  /** Either throws and issues nothing, or issues every step. */
  replay(queue: DeviceQueue): void {
    if (this.#contents === undefined) throw new HalyardError("DISPOSED", "the graph was disposed");
    const { segments, args, peers, belongings } = this.#contents;
    for (const graph of belongings.inner.keys()) {
      if (graph.isDisposed) throw new HalyardError("DISPOSED", "a graph that this one replays was disposed");
    }
    for (const peer of peers) peer.checkOpen();
    for (const argument of args) {
      const { view } = argument;
      if (view.allocation.disposed || view.lease?.ending !== undefined) throw disposalOf(argument);
      view.allocation.admit(view);
    }
    // A profile names each command, and a capture takes each.
    const isOneByOne = recording.current !== undefined || this.context.profiler !== undefined;
    for (const segment of segments) segment.issue(queue, isOneByOne);
  }

  /** Pending replays still complete. */
  dispose(): void {
    const contents = this.#contents;
    this.#contents = undefined;
    for (const segment of contents?.segments ?? []) segment.dispose();
    for (const holder of contents?.belongings.holders ?? []) holder.dispose();
  }
}

function disposalOf({ view, step, access }: Argument): HalyardError {
  const { label } = view.allocation;
  const role =
    step.kind === "launch"
      ? `the argument ${step.nameOf(access)}`
      : access.mode === "read"
        ? "the source"
        : "the target";
  const name = `${role}${label === undefined ? "" : ` (${JSON.stringify(label)})`} of the graph's ${step.label}`;
  return new HalyardError("DISPOSED", `${name} ${view.lease?.ending ?? "was disposed"}. Capture the graph again`);
}
