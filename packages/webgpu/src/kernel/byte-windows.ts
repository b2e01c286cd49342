// Neighbouring bytes, such as a pixel's channels, lie in at most two words. This pass loads those once for all of them.

import type { ArraySlot, IrStatement, IrValue, KernelProgram } from "@halyard/core/plugin";

type Load = Extract<IrValue, { op: "load" }>;

const WINDOW_BYTES = 4;
/** A window takes two loads, so it pays from the third byte on. */
const MIN_SHARERS = 3;

/** The four bytes of `array` from `base + start` on. */
interface Window {
  readonly array: ArraySlot;
  readonly base: IrValue;
  readonly start: number;
  loaded?: IrValue;
}

function splitIndex({ operands: [index] }: Load): { base: IrValue; offset: number } {
  if ((index.op === "add" || index.op === "sub") && index.operands[1].op === "constant") {
    return { base: index.operands[0], offset: Number(index.operands[1].value) * (index.op === "add" ? 1 : -1) };
  }
  return { base: index, offset: 0 };
}

/** The window of each load in the block that shares one. Only inputs qualify, as nothing can change them between. */
function findWindows(block: readonly IrStatement[]): Map<IrStatement, Window> {
  const byBase = new Map<IrValue, { load: Load; offset: number }[]>();
  for (const load of block) {
    if (load.op !== "load" || load.array.writable || !["int8", "uint8"].includes(load.array.dtype)) continue;
    const { base, offset } = splitIndex(load);
    const loads = byBase.get(base) ?? [];
    loads.push({ load, offset });
    byBase.set(base, loads);
  }
  const windows = new Map<IrStatement, Window>();
  for (const [base, loads] of byBase) {
    loads.sort((a, b) => a.load.array.index - b.load.array.index || a.offset - b.offset);
    for (const [position, { load: first, offset: start }] of loads.entries()) {
      if (windows.has(first)) continue;
      const sharers = loads
        .slice(position, position + WINDOW_BYTES)
        .filter(({ load, offset }) => load.array.index === first.array.index && offset < start + WINDOW_BYTES);
      const window = { array: first.array, base, start };
      if (sharers.length >= MIN_SHARERS) for (const { load } of sharers) windows.set(load, window);
    }
  }
  return windows;
}

/**
 * Rewrites such loads as parts of one unguarded int32 load, from a twin of their slot that is in `windowSlots`. It
 * gives the four bytes from its index on, and anything for those outside the array.
 */
export function shareByteWindows(program: KernelProgram): { program: KernelProgram; windowSlots: Set<ArraySlot> } {
  const windowSlots = new Set<ArraySlot>();
  const copies = new Map<IrStatement, IrStatement>();
  const copyOf = (value: IrValue) => (copies.get(value) ?? value) as IrValue;

  function rewrite(block: readonly IrStatement[]): IrStatement[] {
    const windows = findWindows(block);
    const result: IrStatement[] = [];
    const emit = (value: IrValue) => result[result.push(value) - 1] as IrValue;
    const constant = (value: number, type: "int32" | "bool" = "int32") =>
      emit({ op: "constant", type, operands: [], value });
    const apply = (op: "add" | "and" | "shl" | "shr", left: IrValue, right: number) =>
      right === 0 ? left : emit({ op, type: "int32", operands: [left, constant(right)] });

    function extract(load: Load, window: Window): IrValue {
      if (window.loaded === undefined) {
        const array = { ...window.array };
        const index = apply("add", copyOf(window.base), window.start | 0);
        windowSlots.add(array);
        window.loaded = emit({ op: "load", type: "int32", array, operands: [index, constant(1, "bool")] });
      }
      const lowestBit = 8 * (splitIndex(load).offset - window.start);
      const byte =
        load.array.dtype === "int8"
          ? apply("shr", apply("shl", window.loaded, 24 - lowestBit), 24)
          : apply("and", apply("shr", window.loaded, lowestBit), 255);
      const guard = copyOf(load.operands[1]);
      return guard.op === "constant" && guard.value
        ? byte
        : emit({ op: "select", type: "int32", operands: [guard, byte, constant(0)] });
    }

    for (const statement of block) {
      const window = windows.get(statement);
      if (window !== undefined) {
        copies.set(statement, extract(statement as Load, window));
        continue;
      }
      const copy = {
        ...statement,
        operands: (statement.operands as readonly IrValue[]).map(copyOf),
        ...("body" in statement && { body: rewrite(statement.body) }),
        ...("otherwise" in statement && { otherwise: rewrite(statement.otherwise) }),
      } as unknown as IrStatement;
      copies.set(statement, copy);
      result.push(copy);
    }
    return result;
  }

  return { program: { ...program, body: rewrite(program.body) }, windowSlots };
}
