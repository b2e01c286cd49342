import type { GraphCommand, GraphImpl } from "@halyard/core/plugin";
import { HeapBuffer } from "../memory/buffers.ts";
import type { Job } from "../pool/job.ts";
import { type Batch, MAX_BATCH_JOBS } from "../pool/job-ring.ts";
import { copyJob, fillJob, launchJob } from "./jobs.ts";
import type { CpuStream, CpuTypes, StreamContext } from "./stream.ts";

/** Every routine's arguments start on a multiple of this. */
const ARGUMENT_ALIGNMENT = 16;

function jobOf({ copy, fill }: StreamContext, command: GraphCommand<CpuTypes>): Job | undefined {
  if (command.kind === "launch") return launchJob(command.kernel.routineFor(command.launch.grid), command.launch);
  if (command.kind === "fill") return fillJob(fill, command.destination, command.pattern);
  const { source, destination } = command;
  return copyJob(copy, { block: source, rowPitch: 0 }, { block: destination, rowPitch: 0 }, source.byteLength, 1);
}

/** Jobs whose arguments are written once, and stay in the device's memory. Undefined if a command is no plain job. */
export function createGraph(
  context: StreamContext,
  commands: readonly GraphCommand<CpuTypes>[],
): GraphImpl<CpuTypes> | undefined {
  const jobs = commands.flatMap((command) => jobOf(context, command) ?? []);
  if (jobs.length < commands.length) return undefined;
  const bytesOf = (some: readonly Job[]) => some.reduce((total, { routine }) => total + routine.argumentBytes, 0);
  const memory = new HeapBuffer(context.memory, bytesOf(jobs), ARGUMENT_ALIGNMENT);
  const batches: Batch[] = [];
  for (let first = 0, { address } = memory; first < jobs.length; first += MAX_BATCH_JOBS) {
    const some = jobs.slice(first, first + MAX_BATCH_JOBS);
    batches.push(context.pool.prepare(some, address));
    address += bytesOf(some);
  }
  return {
    replay(stream: CpuStream) {
      for (const batch of batches) stream.queue.push(batch);
    },
    dispose: () => memory.free(),
  };
}
