// Loads, stores and atomics: the dialect's form, or else C's.

import { HalyardError } from "../../base/error.ts";
import type { Program, StatementOf } from "../../ir/nodes.ts";
import type { ArraySlot, ImageSlot } from "../../ir/program.ts";
import { flatten, memoryOf, writesMemory } from "../../ir/walk.ts";
import { slotName } from "./names.ts";
import { lacking } from "./operations.ts";
import type { SourceWriter } from "./source-writer.ts";
import { infix } from "./syntax.ts";

const isShared = (array: ArraySlot): boolean => "length" in array;
const subscript = (array: ArraySlot, index: string): string => `${slotName(array)}[${index}]`;

/** Whether an invocation may use an element of the launch's memory that another has written. */
export function reusesArrays({ body, arrays, images, workgroupSize }: Program): boolean {
  if (workgroupSize === undefined) return false;
  const statements = flatten(body);
  const lastBarrier = statements.findLastIndex(({ op }) => op === "barrier");
  const supplied: readonly unknown[] = [...arrays, ...images];
  // A schedule that needs no order in that memory writes to it only after its last barrier.
  return statements.some((each, at) => at < lastBarrier && writesMemory(each) && supplied.includes(memoryOf(each)));
}

export function printLoad({ array, type }: StatementOf<"load">, index: string, writer: SourceWriter): string {
  const own = isShared(array) ? undefined : writer.dialect.load?.(array, index, writer);
  // Narrow elements are widened at once, since overloaded functions would take them for their own type.
  return own ?? (array.dtype === type ? subscript(array, index) : writer.convert(subscript(array, index), type));
}

export function printLoadPacked(
  { array, count }: StatementOf<"loadPacked">,
  index: string,
  writer: SourceWriter,
): string {
  const own = writer.dialect.loadPacked?.(array, index, count, writer);
  if (own !== undefined) return own;
  const first = writer.local("int32", index);
  const bits = 32 / count;
  const fields = Array.from({ length: count }, (_, at) => {
    const element = writer.convert(subscript(array, at === 0 ? first : `${first} + ${at}`), "uint32");
    return infix(infix(element, "&", writer.literal("uint32", 2 ** bits - 1)), "<<", `${at * bits}`);
  });
  return writer.convert(
    fields.reduce((word, field) => infix(word, "|", field)),
    "int32",
  );
}

export function printStore(array: ArraySlot, index: string, value: string, writer: SourceWriter): string {
  const own = isShared(array) ? undefined : writer.dialect.store?.(array, index, value, writer);
  return own ?? `${subscript(array, index)} = ${value};`;
}

export function printAtomic(
  op: "atomicAdd" | "atomicMin" | "atomicMax" | "compareExchange",
  array: ArraySlot,
  index: string,
  values: readonly string[],
  writer: SourceWriter,
): string {
  const { dialect } = writer;
  if (op === "atomicAdd") return dialect.atomicAdd(array, index, values[0] as string, writer);
  return dialect.atomic?.(op, array, index, values, writer) ?? lacking("atomic");
}

export function printLoadChannel(
  { image, channel }: StatementOf<"loadChannel">,
  x: string,
  y: string,
  writer: SourceWriter,
): string {
  return `${writer.dialect.loadPixel?.(image, x, y, writer) ?? refuseImage(image, "loadPixel")}.${"xyzw"[channel]}`;
}

export function printStorePixel(
  image: ImageSlot,
  x: string,
  y: string,
  channels: readonly string[],
  writer: SourceWriter,
): string {
  const four = [0, 1, 2, 3].map((channel) => channels[channel] ?? writer.literal("float32", 0));
  return writer.dialect.storePixel?.(image, x, y, four, writer) ?? refuseImage(image, "storePixel");
}

function refuseImage(image: ImageSlot, method: string): never {
  throw new HalyardError("UNSUPPORTED", `the kernel uses the image "${image.name}", but the dialect has no ${method}`);
}
