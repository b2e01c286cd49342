import type { Command } from "./command.ts";
import type { Queue } from "./queue.ts";

/** Who last wrote a piece of memory and who has read it since, and so whom its next user must wait for. */
export abstract class Hazards {
  #writer: Command | undefined;
  /** The last read of each queue. Every one of them comes after the writer. */
  #readers: Command[] | undefined;
  #pendingUses = 0;

  get inUse(): boolean {
    return this.#pendingUses > 0;
  }

  /** Whether the backends have every pending use, so that nothing on the host can hold one up. */
  get isAllSubmitted(): boolean {
    return [this.#writer, ...(this.#readers ?? [])].every((use) => !use || use.retired || use.checkpoint !== undefined);
  }

  /** Called when the last pending use is over. */
  protected abstract onIdle(): void;

  read(command: Command): void {
    this.#pendingUses++;
    this.#readers ??= [];
    const own = this.#readers.findIndex((reader) => reader.queue === command.queue);
    if (own >= 0) {
      this.#readers[own] = command;
      return;
    }
    command.waitFor(this.#writer);
    if (this.#readers.length > 0) this.#readers = this.#readers.filter((reader) => !reader.retired);
    this.#readers.push(command);
  }

  write(command: Command): void {
    this.#pendingUses++;
    if (this.#readers === undefined) command.waitFor(this.#writer);
    else for (const reader of this.#readers) command.waitFor(reader);
    this.#readers = undefined;
    this.#writer = command;
  }

  endUse(): void {
    if (--this.#pendingUses > 0) return;
    this.#writer = undefined;
    this.#readers = undefined;
    this.onIdle();
  }

  /** The queue whose next command would come after every pending use without waiting for another queue, if any. */
  soleQueue(): Queue | undefined {
    const [first = this.#writer, ...others] = this.#readers?.filter((reader) => !reader.retired) ?? [];
    return others.length === 0 ? first?.queue : undefined;
  }
}
