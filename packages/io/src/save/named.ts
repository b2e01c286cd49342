import { Tensor } from "@halyard/core";
import { invalid, quoted } from "../errors.ts";
import { checkLimit } from "../limits.ts";

/** Tensors by name. */
export type NamedTensors = ReadonlyMap<string, Tensor> | Readonly<Record<string, Tensor>>;

export function checkTensor(tensor: unknown, name: string): Tensor {
  if (!(tensor instanceof Tensor)) throw invalid(name, "a Tensor, of the copy of @halyard/core that @halyard/io uses");
  return tensor;
}

/** Text that UTF-8 can hold, as it must to come back the same. */
export function checkText(text: unknown, name: string): string {
  if (typeof text !== "string" || /\p{Surrogate}/u.test(text))
    throw invalid(name, "a string of whole Unicode characters");
  return text;
}

export function entriesOf(table: unknown, name: string): [string, unknown][] {
  const plain =
    typeof table === "object" && table !== null && !(Symbol.iterator in table) && !(table instanceof Tensor);
  if (!plain && !(table instanceof Map)) throw invalid(name, "a Map or an object");
  const entries: [unknown, unknown][] = table instanceof Map ? [...table] : Object.entries(table);
  return entries.map(([key, value]) => [checkText(key, `each name in ${name}`), value]);
}

export function checkNamed(tensors: NamedTensors): [string, Tensor][] {
  const entries = entriesOf(tensors, "tensors");
  checkLimit("the file to save", entries.length, "tensors");
  return entries.map(([name, tensor]) => [name, checkTensor(tensor, `the value of ${quoted(name)}`)]);
}
