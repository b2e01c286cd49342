import type { GraphCommand, GraphImpl } from "@halyard/core/plugin";
import { type NativeBlock, OwnBuffer } from "./buffers.ts";
import type { Pool } from "./pool.ts";
import { NativeStream, type NativeTypes } from "./stream.ts";

function blocksOf(command: GraphCommand<NativeTypes>): readonly NativeBlock[] {
  if (command.kind === "launch") return command.launch.arrays;
  return command.kind === "copy" ? [command.source, command.destination] : [command.destination];
}

/** The addon keeps the commands as one job of many steps. Undefined with a wrapped array, which may be detached later. */
export function createGraph(
  pool: Pool,
  commands: readonly GraphCommand<NativeTypes>[],
): GraphImpl<NativeTypes> | undefined {
  if (!commands.flatMap(blocksOf).every(({ handle }) => handle instanceof OwnBuffer)) return undefined;
  const { addon } = pool;
  const recorder = new NativeStream(pool);
  try {
    addon.beginGraph(recorder.id);
    for (const command of commands) {
      if (command.kind === "launch") recorder.launch(command.kernel, command.launch);
      else if (command.kind === "copy") recorder.copy(command.source, command.destination);
      else recorder.fill(command.destination, command.pattern);
    }
    const id = addon.endGraph(recorder.id);
    return {
      replay(stream: NativeStream) {
        addon.replay(stream.id, id);
        stream.idle = false;
      },
      dispose: () => addon.destroy(id),
    };
  } finally {
    recorder.dispose();
  }
}
