import { checkFunction, notInstance } from "../base/checks.ts";
import type { DeviceQueue } from "../runtime/device/context.ts";
import { Capture } from "../runtime/graphs/capture.ts";
import type { Graph } from "../runtime/graphs/graph.ts";
import { recording } from "../runtime/ordering/recording.ts";
import type { Device } from "./device.ts";
import { deviceOf, INSPECT, notConstructible, publicClass, wrongDevice } from "./unwrap.ts";

/** Launches, copies and fills, from `stream.capture()`. It owns the memory that was allocated and disposed among them. */
export class CommandGraph implements Disposable {
  readonly #graph: Graph;
  readonly #release: () => void;

  private constructor(graph: Graph) {
    if (graph?.context === undefined) throw notConstructible("CommandGraph", "stream.capture");
    this.#graph = graph;
    this.#release = graph.context.finalizers.add(this, graph.dispose.bind(graph));
  }

  /** @internal */
  static capture(queue: DeviceQueue, record: () => void): CommandGraph {
    return new CommandGraph(Capture.run(queue, checkFunction(record, "record")));
  }

  /** @internal */
  static replay(queue: DeviceQueue, given: unknown): void {
    if (typeof given !== "object" || given === null || !(#graph in given))
      throw notInstance("graph", "CommandGraph", given);
    const graph = given.#graph;
    if (graph.context !== queue.owner) throw wrongDevice("graph", graph.context, queue.owner);
    graph.replay(queue);
    if (recording.current instanceof Capture) recording.current.include(graph, given);
  }

  /** The device whose streams can replay it. */
  get device(): Device {
    return deviceOf(this.#graph.context);
  }

  /** Releases the graph and the memory that it owns. Replays that were already issued still complete. */
  dispose(): void {
    this.#release();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal */
  [INSPECT](): string {
    return `CommandGraph(${this.device.name}${this.#graph.isDisposed ? ", disposed" : ""})`;
  }
}
publicClass(CommandGraph, "CommandGraph");
