import type { Capability } from "./capabilities.ts";
import type { CaseContext } from "./context.ts";

/** One named behaviour that every backend owes. */
export interface ConformanceCase {
  /** The group that it belongs to, such as "bytes". */
  readonly topic: string;
  /** Unique within its topic. */
  readonly name: string;
  /** It is skipped on a device that lacks any of these. */
  readonly needs: readonly Capability[];
}

type Body = (context: CaseContext) => void | Promise<void>;

/** A case with its code, which fails by throwing. */
export interface Case extends ConformanceCase {
  readonly run: Body;
}

/** The cases of one topic, by name. `needs` applies to all of them, and each may add its own. */
export function topic(
  title: string,
  cases: Record<string, Body | { needs: readonly Capability[]; run: Body }>,
  needs: readonly Capability[] = [],
): Case[] {
  return Object.entries(cases).map(([name, entry]) =>
    typeof entry === "function"
      ? { topic: title, name, needs, run: entry }
      : { topic: title, name, needs: [...needs, ...entry.needs], run: entry.run },
  );
}

/** How a case is shown, and what a filter is matched against. */
export function fullName({ topic, name }: ConformanceCase): string {
  return `${topic}: ${name}`;
}
