import type { GraphCommand, GraphImpl } from "@halyard/core/plugin";
import type { Id } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";
import { offsetOf } from "../memory/buffer.ts";
import { isHostToHost, SEED_BYTES } from "./copies.ts";
import type { CudaStream, CudaTypes } from "./stream.ts";

type Command = GraphCommand<CudaTypes>;

/** The driver does these two slowly, and a stream has a way round each. */
function isSlowAsNode(command: Command): boolean {
  if (command.kind === "copy") return isHostToHost(command.source, command.destination);
  return command.kind === "fill" && command.pattern.length === 8 && command.destination.byteLength > SEED_BYTES;
}

function addNode({ addon }: Context, graph: Id, command: Command): void {
  if (command.kind === "launch") {
    command.kernel.launch(graph, command.launch, "addLaunch");
    return;
  }
  const { destination } = command;
  const target = [destination.handle.id, offsetOf(destination), destination.byteLength] as const;
  if (command.kind === "fill") addon.addFill(graph, ...target, command.pattern);
  else addon.addCopy(graph, command.source.handle.id, offsetOf(command.source), ...target);
}

/** A CUDA graph, with a node for each command. Nothing is captured, so other code's use of the context is unharmed. */
export function createGraph(context: Context, commands: readonly Command[]): GraphImpl<CudaTypes> | undefined {
  if (commands.some(isSlowAsNode)) return undefined;
  const { addon } = context;
  return context.attempt("building a graph", () => {
    const id = addon.createGraph(context.id);
    try {
      for (const command of commands) addNode(context, id, command);
      addon.instantiate(id);
    } catch (error) {
      addon.destroy(id);
      throw error;
    }
    return { replay: (stream: CudaStream) => stream.replay(id), dispose: () => addon.destroy(id) };
  });
}
