// How long a buffer, tensor or image may be used, and how the collector frees one that is forgotten.

import type { Allocation } from "./allocation.ts";

let lastGeneration = 0;

/** Shared by an owner and its views. A lease with a parent also ends with that. */
export class Lease {
  readonly parent: Lease | undefined;
  /**
   * 0, or a number of its own where it hands used memory out afresh, as an arena does after a rewind. The contents are
   * then unspecified, so a failure that marked them under another generation does not concern this one.
   */
  readonly generation: number;
  /** Why it ended, to follow "the buffer" in a message. */
  #ending: string | undefined;

  constructor(parent?: Lease, contents: "kept" | "fresh" = "kept") {
    this.parent = parent;
    this.generation = contents === "fresh" ? ++lastGeneration : 0;
  }

  get ending(): string | undefined {
    return this.#ending ?? this.parent?.ending;
  }

  end(reason: string): void {
    this.#ending ??= reason;
  }
}

/**
 * What the collector watches in place of an owner. Registering an object costs several times a cached allocation, so
 * each token is registered once and then serves one lease after another.
 */
interface Token {
  readonly slot: Slot;
}

interface Slot {
  allocation: Allocation | undefined;
}

const MAX_SPARE_TOKENS = 1024;
const spareTokens: Token[] = [];
const collector = new FinalizationRegistry<Slot>(({ allocation }) => {
  if (allocation === undefined || allocation.disposed) return;
  if (allocation.stack !== undefined) {
    const label = allocation.label === undefined ? "" : ` (${JSON.stringify(allocation.label)})`;
    const what = `${allocation.byteLength} bytes${label} on ${allocation.context.name}`;
    console.warn(`Halyard: ${what} were never disposed, and the collector freed them. Allocated\n${allocation.stack}`);
  }
  allocation.dispose();
});

function newToken(): Token {
  const token = { slot: { allocation: undefined } };
  collector.register(token, token.slot);
  return token;
}

/** The lease of an owner. When it ends, or nothing reaches it any more, the allocation is disposed. */
export class Ownership extends Lease {
  #token: Token | undefined;

  constructor(allocation: Allocation) {
    super();
    this.#token = spareTokens.pop() ?? newToken();
    this.#token.slot.allocation = allocation;
  }

  override end(reason = "was disposed"): void {
    const token = this.#token;
    if (token === undefined) return;
    super.end(reason);
    const { allocation } = token.slot;
    this.#token = token.slot.allocation = undefined;
    if (spareTokens.length < MAX_SPARE_TOKENS) spareTokens.push(token);
    allocation?.dispose();
  }
}
