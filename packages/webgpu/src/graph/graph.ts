import type { GraphCommand, GraphImpl } from "@halyard/core/plugin";
import { rangeOf } from "../memory/buffer.ts";
import type { Resource } from "../memory/resource.ts";
import type { Commands } from "../queue/commands.ts";
import type { Encoder } from "../queue/encoder.ts";
import type { Queue } from "../queue/queue.ts";
import type { WebGpuTypes } from "../stream.ts";
import { copyBytes, fillBytes } from "../transfer/bytes.ts";
import { Recording } from "./recording.ts";

type Command = GraphCommand<WebGpuTypes>;

function resourcesOf(command: Command): Resource[] {
  if (command.kind === "launch") return command.kernel.resourcesOf(command.launch);
  const blocks = command.kind === "copy" ? [command.source, command.destination] : [command.destination];
  return blocks.map(({ handle }) => handle.resource);
}

function encode(commands: Commands, command: Command): void {
  if (command.kind === "launch") command.kernel.encode(commands, command.launch);
  else if (command.kind === "copy") copyBytes(commands, rangeOf(command.source), rangeOf(command.destination));
  else fillBytes(commands, rangeOf(command.destination), command.pattern);
}

/** WebGPU submits a command buffer only once, and has no bundles for compute. So a replay makes the bare calls again. */
export class WebGpuGraph implements GraphImpl<WebGpuTypes> {
  readonly #queue: Queue;
  readonly #commands: readonly Command[];
  readonly #resources: readonly Resource[];
  #recording: Recording | undefined;
  // What the recording was made with. After a failure, the encoder's objects may be invalid, and a resource's replaced.
  #generation = -1;
  #natives: readonly unknown[] = [];

  constructor(queue: Queue, commands: readonly Command[]) {
    this.#queue = queue;
    this.#commands = commands;
    this.#resources = [...new Set(commands.flatMap(resourcesOf))];
  }

  replay(): Promise<void> {
    return this.#queue.add(this.#resources, this.#play);
  }

  dispose(): void {
    this.#recording?.destroy();
  }

  readonly #play = (encoder: Encoder): void => {
    const isCurrent = (resource: Resource, at: number) => resource.native === this.#natives[at];
    if (this.#generation !== encoder.generation || !this.#resources.every(isCurrent)) {
      encoder.submit();
      this.#recording?.destroy();
      this.#recording = new Recording(encoder, (commands) => {
        for (const command of this.#commands) encode(commands, command);
      });
      this.#generation = encoder.generation;
      this.#natives = this.#resources.map(({ native }) => native);
    }
    this.#recording?.play();
  };
}
