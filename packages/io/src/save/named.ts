import { Tensor } from "@halyard/core";
import { invalid, quoted } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import { isInstance } from "../realms.ts";

/** Tensors by name. */
export type NamedTensors = ReadonlyMap<string, Tensor> | Readonly<Record<string, Tensor>>;

export function checkTensor(tensor: unknown, name: string): Tensor {
  if (tensor instanceof Tensor) return tensor;
  const foreign = Object(tensor)[Symbol.toStringTag] === "Tensor";
  throw invalid(name, foreign ? "a Tensor of the copy of @halyard/core that @halyard/io uses" : "a Tensor", tensor);
}

/** Text that UTF-8 can hold, as it must to come back the same. */
export function checkText(text: unknown, name: string): string {
  if (typeof text !== "string") throw invalid(name, "a string", text);
  if (/\p{Surrogate}/u.test(text)) throw invalid(name, "made of whole Unicode characters", text);
  return text;
}

export function entriesOf(table: unknown, name: string): [string, unknown][] {
  // Any other object, such as a promise that was not awaited, would pass for an empty table.
  const plain = Object.prototype.toString.call(table) === "[object Object]";
  if (!plain && !isInstance(table, Map)) throw invalid(name, "a Map or an object", table);
  const entries: [unknown, unknown][] = isInstance(table, Map) ? [...table] : Object.entries(table as object);
  return entries.map(([key, value]) => [checkText(key, `each name in ${name}`), value]);
}

export function checkNamed(tensors: NamedTensors): [string, Tensor][] {
  const entries = entriesOf(tensors, "tensors");
  checkLimit("the file to save", entries.length, "tensors");
  return entries.map(([name, tensor]) => [name, checkTensor(tensor, `the value of ${quoted(name)}`)]);
}
