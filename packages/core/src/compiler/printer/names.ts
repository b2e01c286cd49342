import type { ArraySlot, ImageSlot, ScalarSlot } from "../../ir/program.ts";

const MAX_HINT_LENGTH = 32;
const SLOT_LETTERS = { array: "a", image: "t", scalar: "s" } as const;

/** The stem alone makes an identifier unique and no keyword or macro. What is left of the user's text is for readers. */
function identifier(stem: string, hint: string): string {
  const words = hint.slice(0, MAX_HINT_LENGTH).match(/[A-Za-z0-9]+/g) ?? [];
  return [stem, ...words].join("_");
}

export function slotName(slot: ArraySlot | ImageSlot | ScalarSlot): string {
  return identifier(SLOT_LETTERS[slot.kind] + slot.index, slot.name);
}

export function entryPointName(kernelName: string): string {
  return identifier("halyard", kernelName);
}

export function gridIndexName(axis: number): string {
  return `i${axis}`;
}
