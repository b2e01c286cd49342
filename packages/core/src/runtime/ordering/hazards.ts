import type { Command } from "./command.ts";
import type { Queue } from "./queue.ts";

/** With fewer readers than this, those that have retired are not worth looking for. */
const FEW_READERS = 8;

/** Who last wrote a piece of memory and who has read it since, and so whom its next user must wait for. */
export abstract class Hazards {
  #writer: Command | undefined;
  /** The latest read. Like every read, it comes after the writer. */
  #reader: Command | undefined;
  /** The last read of each other queue, where there are several. */
  #otherReaders: Map<Queue, Command> | undefined;
  #readersBeforeSweep = FEW_READERS;
  #pendingUses = 0;

  get inUse(): boolean {
    return this.#pendingUses > 0;
  }

  /** Whether the backends have every pending use, so that nothing on the host can hold one up. */
  get isAllSubmitted(): boolean {
    return [this.#writer, ...this.#readers()].every((use) => !use || use.retired || use.checkpoint !== undefined);
  }

  /** Called when the last pending use is over. */
  protected abstract onIdle(): void;

  read(command: Command): void {
    this.#pendingUses++;
    const previous = this.#reader;
    this.#reader = command;
    if (previous?.queue === command.queue) return;
    if (!this.#otherReaders?.delete(command.queue)) command.waitFor(this.#writer);
    if (previous !== undefined && !previous.retired) this.#keepReader(previous);
  }

  write(command: Command): void {
    this.#pendingUses++;
    if (this.#reader === undefined) command.waitFor(this.#writer);
    else if (this.#otherReaders === undefined) command.waitFor(this.#reader);
    else for (const reader of this.#readers()) command.waitFor(reader);
    this.#reader = this.#otherReaders = undefined;
    this.#writer = command;
  }

  endUse(): void {
    if (--this.#pendingUses > 0) return;
    this.#writer = this.#reader = this.#otherReaders = undefined;
    this.onIdle();
  }

  /** The queue whose next command would come after every pending use without waiting for another queue, if any. */
  soleQueue(): Queue | undefined {
    const [first = this.#writer, ...others] = this.#readers().filter((reader) => !reader.retired);
    return others.length === 0 ? first?.queue : undefined;
  }

  #readers(): Command[] {
    return this.#reader === undefined ? [] : [...(this.#otherReaders?.values() ?? []), this.#reader];
  }

  #keepReader(reader: Command): void {
    const others = this.#otherReaders ?? new Map<Queue, Command>();
    this.#otherReaders = others.set(reader.queue, reader);
    if (others.size < this.#readersBeforeSweep) return;
    for (const [queue, { retired }] of others) if (retired) others.delete(queue);
    this.#readersBeforeSweep = Math.max(2 * others.size, FEW_READERS);
  }
}
