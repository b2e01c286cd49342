// What the rest of core asks a queue to do.

import type { HalyardError } from "../../base/error.ts";
import type { Outcome, StreamImpl } from "../../contract/stream.ts";
import type { Command } from "./command.ts";
import type { Hazards } from "./hazards.ts";
import type { FailureMarks } from "./marks.ts";
import type { Checkpoint } from "./progress.ts";
import type { Queue } from "./queue.ts";

export interface ByteRange {
  readonly byteOffset: number;
  readonly byteLength: number;
}

export function rangesOverlap(a: ByteRange, b: ByteRange): boolean {
  return Math.max(a.byteOffset, b.byteOffset) < Math.min(a.byteOffset + a.byteLength, b.byteOffset + b.byteLength);
}

/** A range, with the era of the lease through which it is used. */
export interface MarkedRange extends ByteRange {
  readonly lease: { readonly era: number } | undefined;
}

/** Memory that commands are ordered by. */
export interface Resource {
  readonly storage: Hazards;
  /** Where failed commands left it without valid contents. */
  marks: FailureMarks | undefined;
  /** Whether the user can see it without a read or a map, which would heed the marks. */
  readonly isForeign: boolean;
  /** Throws if no command may touch the range now. */
  admit(range: ByteRange): void;
  /** Says which queue is about to use it. `storage` may change here, and never afterwards. */
  bind(queue: Queue): void;
}

/** "write" sets some of the bytes, "overwrite" all of them, and "update" also reads. */
export type AccessMode = "read" | "write" | "overwrite" | "update";

export interface Access {
  readonly range: MarkedRange & { readonly allocation: Resource };
  readonly mode: AccessMode;
}

/** With none of `submit`, `run` and `record`, it is a marker: it does nothing, and is over when all before it are. */
export interface Work {
  /** May be built anew each time that it is read. */
  readonly accesses: readonly Access[];
  /** A command of another queue to wait for, besides those that the accesses conflict with. */
  readonly after?: Command;
  /** The user's own code, which sees what it reads without heeding the marks. */
  readonly isForeign?: boolean;
  /** Holds the work back for as long as this gives a promise, which must not reject. */
  pending?(): Promise<void> | undefined;
  /** Hands the work to the backend. */
  submit?(stream: StreamImpl): Outcome;
  /** Does the work on the host, once all that it comes after is over. Later work waits for it. */
  run?(): unknown;
  /** Records a backend event, and takes a hold on it. */
  readonly record?: { readonly timing: boolean; take(checkpoint: Checkpoint): void };
  /** Called if the work could not be submitted at once, and so must copy what it borrows from its caller. */
  detach?(): void;
  /** Whether a "write" turns out to set every byte. Asked only of memory that bears a mark. */
  overwrites?(access: Access): boolean;
  /** Called once, when it is over: with its own failure, or the mark on what it read. */
  settle?(failure: HalyardError | undefined): void;
}
