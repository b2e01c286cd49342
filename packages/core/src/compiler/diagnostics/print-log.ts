// The array through which a launch's lines reach the host. Its first word counts them. Then come columns with a word
// for each line: the number of its format, and then the bits of its values.

import type { Emitter } from "../../ir/emitter.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ArraySlot, ValueType } from "../../ir/program.ts";
import { bitsOf } from "../../ir/types.ts";

const MAX_LINES = 1000;

/** What one call of `print` was given: text, or the type of a value. */
export type LineFormat = readonly (string | { readonly type: ValueType })[];

/** The log, until it has been given its place among the parameters. */
export const PRINT_LOG: ArraySlot = { kind: "array", index: -1, name: "printed", dtype: "int32", writable: true };

function wordsOf(out: Emitter, value: Node): Node[] {
  if (value.type === "bool") return [out.cast("int32", value)];
  if (bitsOf(value.type) === 32) return [out.bitcast("int32", value)];
  const bits = out.bitcast("int64", value);
  return [out.cast("int32", bits), out.cast("int32", out.shr(bits, 32))];
}

export function emitLine(out: Emitter, format: number, values: readonly Node[]): void {
  const operands = [out.int(0), out.constant("bool", 1), out.int(1)] as const;
  const line = out.emit({ op: "atomicAdd", type: "int32", operands, array: PRINT_LOG });
  const fits = out.compare("lt", out.bitcast("uint32", line), MAX_LINES);
  for (const [column, word] of [out.int(format), ...values.flatMap((value) => wordsOf(out, value))].entries()) {
    out.store(PRINT_LOG, out.add(line, 1 + column * MAX_LINES), word, fits);
  }
}

/** How many words the log has. */
export function printLogLength(formats: readonly LineFormat[]): number {
  const wordsIn = (format: LineFormat) =>
    format.reduce((words, part) => words + (typeof part === "string" ? 0 : bitsOf(part.type) / 32), 1);
  return 1 + MAX_LINES * formats.reduce((most, format) => Math.max(most, wordsIn(format)), 0);
}

/** The fewest digits that give this float32 back. */
function shortest(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(9));
}

const bits = new DataView(new ArrayBuffer(8));

const READERS: Record<ValueType, () => number | bigint | boolean> = {
  bool: () => bits.getInt32(0, true) !== 0,
  int32: () => bits.getInt32(0, true),
  uint32: () => bits.getUint32(0, true),
  float32: () => bits.getFloat32(0, true) && shortest(bits.getFloat32(0, true)),
  int64: () => bits.getBigInt64(0, true),
  uint64: () => bits.getBigUint64(0, true),
  float64: () => bits.getFloat64(0, true),
};

/** The lines in the log of a finished launch. */
export function readLines(log: Int32Array, formats: readonly LineFormat[], kernelName: string): string[] {
  const count = (log[0] as number) >>> 0;
  const lines = Array.from({ length: Math.min(count, MAX_LINES) }, (_, line) => {
    let column = 0;
    const nextWord = () => log[1 + column++ * MAX_LINES + line] as number;
    const parts = (formats[nextWord()] as LineFormat).map((part) => {
      if (typeof part === "string") return part;
      for (let byte = 0; byte < bitsOf(part.type) / 8; byte += 4) bits.setInt32(byte, nextWord(), true);
      const value = READERS[part.type]();
      return Object.is(value, -0) ? "-0" : String(value);
    });
    return parts.join(" ");
  });
  return count > MAX_LINES ? [...lines, `… and ${count - MAX_LINES} more from ${kernelName}`] : lines;
}
