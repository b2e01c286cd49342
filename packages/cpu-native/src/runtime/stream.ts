// A stream hands each command to the addon at once. Its queue there keeps the order.

import type { BufferRows, EventImpl, ImageImpl, Launch, Outcome, StreamImpl } from "@halyard/core/plugin";
import type { Addon, Id } from "./addon.ts";
import { type NativeBlock, type NativeBuffer, OwnBuffer, wrap } from "./buffers.ts";
import type { NativeKernel } from "./kernel.ts";
import type { Pool } from "./pool.ts";
import { isUsable, Staging, type Use } from "./staging.ts";

/** This backend's classes. */
export interface NativeTypes {
  buffer: NativeBuffer;
  image: ImageImpl;
  event: NativeEvent;
  kernel: NativeKernel;
}

/** What moving a byte costs, on the scale of a kernel's cost. */
const BYTE_COST = 0.4;
const READ: Use = { elementBytes: 1, writable: false };
const WRITE: Use = { elementBytes: 1, writable: true };

/** A point in a stream. Its time is taken by the thread that gets there, not by the one that hears of it. */
export class NativeEvent implements EventImpl {
  readonly #time: Promise<number>;

  constructor(time: Promise<number>) {
    this.#time = time;
  }

  async completed(): Promise<void> {
    await this.#time;
  }

  async elapsedSince(start: this): Promise<number> {
    return (await this.#time) - (await start.#time);
  }
}

export class NativeStream implements StreamImpl<NativeTypes> {
  readonly id: Id;
  idle = true;
  readonly #pool: Pool;
  readonly #addon: Addon;

  constructor(pool: Pool) {
    this.#pool = pool;
    this.#addon = pool.addon;
    this.id = pool.addon.createStream(pool.id);
  }

  write(destination: NativeBlock, data: Uint8Array, { stable }: { readonly stable: boolean }): Outcome {
    const { byteLength } = destination;
    const id = destination.handle.idFor(1);
    if (id !== undefined && this.#poll() && (!stable || this.#pool.isSmall(byteLength * BYTE_COST))) {
      return this.#addon.copyIn(id, destination.byteOffset, data);
    }
    if (stable) return this.#borrowing(data, byteLength, (source) => this.copy(source, destination));
    const snapshot = new OwnBuffer(this.#addon, byteLength);
    try {
      this.#addon.copyIn(snapshot.id, 0, data);
      return this.copy({ handle: snapshot, byteOffset: 0, byteLength }, destination);
    } finally {
      snapshot.free();
    }
  }

  read(source: NativeBlock, into: Uint8Array): Outcome {
    const id = source.handle.idFor(1);
    if (id !== undefined && this.#poll() && this.#pool.isSmall(source.byteLength * BYTE_COST)) {
      return this.#addon.copyOut(id, source.byteOffset, into);
    }
    return this.#borrowing(into, source.byteLength, async (destination) => {
      await (this.copy(source, destination) ?? this.#arrival(false));
      // If the array was transferred meanwhile, the bytes went with it. This then throws.
      destination.handle.hostView(0, source.byteLength);
    });
  }

  copy(source: NativeBlock, destination: NativeBlock): Outcome {
    const size = { rowBytes: source.byteLength, rows: 1 };
    return this.copyRows({ block: source, rowPitch: 0 }, { block: destination, rowPitch: 0 }, size);
  }

  copyRows(
    source: BufferRows<NativeTypes>,
    destination: BufferRows<NativeTypes>,
    size: { readonly rowBytes: number; readonly rows: number },
  ): Outcome {
    const [from, to] = [source.block.handle.idFor(1), destination.block.handle.idFor(1)];
    if (from === undefined || to === undefined) {
      return this.#staged((staging) =>
        this.copyRows.bind(
          this,
          { ...source, block: staging.standIn(source.block, READ) },
          { ...destination, block: staging.standIn(destination.block, WRITE) },
          size,
        ),
      );
    }
    const { rowBytes, rows } = size;
    const fromRows = [from, source.block.byteOffset, source.rowPitch] as const;
    const toRows = [to, destination.block.byteOffset, destination.rowPitch] as const;
    const isSmall = this.#pool.isSmall(rowBytes * rows * BYTE_COST);
    this.idle = this.#addon.copyRows(this.id, isSmall, ...fromRows, ...toRows, rowBytes, rows);
  }

  fill(destination: NativeBlock, pattern: Uint8Array): Outcome {
    const { handle, byteOffset, byteLength } = destination;
    const id = handle.idFor(1);
    if (id === undefined) {
      return this.#staged((staging) => this.fill.bind(this, staging.standIn(destination, WRITE), pattern));
    }
    const isSmall = this.#pool.isSmall(byteLength * BYTE_COST);
    this.idle = this.#addon.fill(this.id, isSmall, id, byteOffset, byteLength, pattern);
  }

  launch(kernel: NativeKernel, launch: Launch<NativeTypes>): Outcome {
    const { arrays } = launch;
    const { uses } = kernel;
    for (let index = 0; index < arrays.length; index++) {
      if (isUsable(arrays[index] as NativeBlock, uses[index] as Use)) continue;
      return this.#staged((staging) => {
        const standIns = arrays.map((array, index) => staging.standIn(array, uses[index] as Use));
        return () => this.launch(kernel, { ...launch, arrays: standIns });
      });
    }
    this.idle = kernel.launch(this.id, launch);
  }

  record(): NativeEvent {
    return new NativeEvent(this.#arrival(false));
  }

  dispose(): void {
    this.#addon.destroy(this.id);
  }

  /** As `idle`, after a look at the threads' progress. */
  #poll(): boolean {
    this.idle ||= this.#addon.isIdle(this.id);
    return this.idle;
  }

  #arrival(pauses: boolean): Promise<number> {
    this.idle = false;
    return new Promise((resolve) =>
      this.#pool.mark(this.id, pauses, (milliseconds) => {
        this.#poll();
        resolve(milliseconds);
      }),
    );
  }

  /** A command that has been issued keeps its memory, so the loan can end at once. */
  #borrowing(bytes: Uint8Array, byteLength: number, issue: (block: NativeBlock) => Outcome): Outcome {
    const block = wrap(this.#addon, bytes, byteLength);
    try {
      return issue(block);
    } finally {
      block.handle.free();
    }
  }

  /** Runs `step` on this thread, once the stream has come to this point, and before it goes on. */
  async #onHost(step: () => void): Promise<void> {
    await this.#arrival(true);
    try {
      step();
    } finally {
      this.#addon.resume(this.id);
    }
  }

  /** `prepare` asks for stand-ins, and gives the command that uses them. */
  #staged(prepare: (staging: Staging) => () => Outcome): Promise<void> {
    const staging = new Staging(this.#addon);
    try {
      const issue = prepare(staging);
      let failure: { readonly error: unknown } | undefined;
      this.#onHost(() => staging.copyIn()).catch((error) => {
        failure = { error };
      });
      issue();
      return this.#onHost(() => {
        if (failure) throw failure.error;
        staging.copyOut();
      }).finally(() => staging.free());
    } catch (error) {
      staging.free();
      throw error;
    }
  }
}
