// What the rest of core asks a queue to do. Work is data, so it can be named in an error, timed, and issued again.

import type { GraphImpl } from "../../contract/graph.ts";
import type { KernelImpl } from "../../contract/kernel.ts";
import type { EventImpl, Launch } from "../../contract/stream.ts";
import type { View } from "../memory/view.ts";
import type { Command } from "./command.ts";
import type { Checkpoint } from "./progress.ts";
import type { Queue } from "./queue.ts";

/** "write" sets some of the bytes, "overwrite" all of them, and "update" also reads. */
export type AccessMode = "read" | "write" | "overwrite" | "update";

export interface Access {
  readonly range: View;
  readonly mode: AccessMode;
}

/** Rows in a buffer, or the corner of a rectangle in the native image behind `view`. */
export interface Rectangle {
  readonly view: View;
  readonly rowPitch: number;
  readonly corner: { readonly x: number; readonly y: number } | undefined;
}

interface Described<Kind extends string> {
  readonly kind: Kind;
  /** What an error calls it, as in "copy failed". */
  readonly label: string;
  /** The memory that orders it against other work. May be built anew each time that it is read. */
  readonly accesses: readonly Access[];
}

/** Does nothing, and is over when all before it are. */
interface Marker extends Described<"marker"> {
  /** A command of another queue to wait for. */
  readonly after?: Command;
}

interface Write extends Described<"write"> {
  readonly destination: View;
  data: Uint8Array;
  /** Whether nobody will change `data` again. If not, the queue copies it where the work must wait. */
  stable: boolean;
}

interface Read extends Described<"read"> {
  readonly source: View;
  readonly into: Uint8Array;
  /** Looks at the bytes as the command retires. What it throws is the command's failure. */
  readonly inspect?: () => void;
}

interface Copy extends Described<"copy"> {
  readonly source: View;
  readonly destination: View;
}

interface Fill extends Described<"fill"> {
  readonly destination: View;
  readonly pattern: Uint8Array;
}

/** Between two buffers, or to or from a native image. */
interface CopyRectangle extends Described<"copyRectangle"> {
  readonly source: Rectangle;
  readonly destination: Rectangle;
  readonly rowBytes: number;
  readonly rows: number;
}

/** One launch of a kernel, which may be several programs. */
export interface LaunchWork extends Described<"launch"> {
  readonly kernelName: string;
  readonly grid: readonly number[];
  /** Its programs are still being made for as long as this gives a promise, which never rejects. */
  pending(): Promise<void> | undefined;
  /** What to hand the backend, in order. Throws if a program could not be made. */
  launches(): readonly BackendLaunch[];
  /** Whether a "write" turns out to set every byte. Asked only of memory that bears a failure's mark. */
  overwrites(access: Access): boolean;
  /** The parameter behind one of its accesses. */
  nameOf(access: Access): string | undefined;
}

export interface BackendLaunch extends Launch {
  readonly kernel: KernelImpl;
}

/** Some commands of a graph, as the backend has made them ready. Its accesses only order it; theirs spread failures. */
export interface Replay extends Described<"replay"> {
  readonly graph: GraphImpl;
  readonly parts: readonly Work[];
}

/** A user's function that puts work on the native stream. Later commands wait for its promise. */
interface External extends Described<"external"> {
  readonly submit: (native: unknown) => Promise<unknown> | undefined;
}

/** Runs on the host once all that it comes after is over. Later commands wait for its promise. */
interface HostTask extends Described<"host"> {
  readonly run: () => unknown;
  /** The user's own code may never end, and sees what it reads without heeding the marks of failures. */
  readonly isUsers?: boolean;
}

/** Records a backend event. `take` may put a hold on it. */
interface RecordEvent extends Described<"record"> {
  readonly timing: boolean;
  readonly take: (checkpoint: Checkpoint) => void;
}

/** Has the backend wait for an event that foreign code recorded. */
interface WaitForEvent extends Described<"wait"> {
  readonly event: EventImpl;
}

export type Work =
  | Marker
  | Write
  | Read
  | Copy
  | Fill
  | CopyRectangle
  | LaunchWork
  | Replay
  | External
  | HostTask
  | RecordEvent
  | WaitForEvent;

/** Stands for work that has state of its own, and so must be made anew for each replay. */
interface Recipe extends Described<"recipe"> {
  issueOn(queue: Queue): void;
}

/** What a graph holds. */
export type Step = Work | Recipe;

export const NO_ACCESSES: readonly Access[] = [];

export function marker(after?: Command): Work {
  return { kind: "marker", label: "a wait", accesses: NO_ACCESSES, after };
}
