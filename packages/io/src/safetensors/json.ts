import { malformed, quoted, wrapped } from "../errors.ts";
import { checkLimit } from "../limits.ts";

export type JsonObject = Readonly<Record<string, unknown>>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function parseObject(where: string, bytes: Uint8Array, what: string): JsonObject {
  let value: unknown;
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    checkStructure(where, text);
    value = JSON.parse(text);
  } catch (error) {
    throw wrapped(error, "MALFORMED_FILE", `${where}: ${what} is not JSON in UTF-8`);
  }
  if (!isObject(value)) throw malformed(where, `${what} is no JSON object`);
  return value;
}

/** Applies the limits before anything is built, and finds repeated keys, of which `JSON.parse` would keep the last. */
function checkStructure(where: string, text: string): void {
  /** The keys of each array or object that is open. Most have none. */
  const open: (Set<string> | undefined)[] = [];
  const counts = { values: 1, containers: 0, keys: 0 };
  let stringStart = 0;
  let stringEnd = 0;
  for (let index = 0; index < text.length; index++) {
    switch (text[index]) {
      case '"':
        stringStart = index++;
        while (index < text.length && text[index] !== '"') index += text[index] === "\\" ? 2 : 1;
        stringEnd = index + 1;
        break;
      case "{":
      case "[":
        checkLimit(where, open.push(undefined), "levels of nesting");
        checkLimit(where, ++counts.containers, "JSON arrays and objects");
        // Its first value follows no comma.
        checkLimit(where, ++counts.values, "JSON values");
        break;
      case ",":
        checkLimit(where, ++counts.values, "JSON values");
        break;
      case "}":
      case "]":
        open.pop();
        break;
      case ":": {
        const key: string = JSON.parse(text.slice(stringStart, stringEnd));
        // A second colon then finds no key, and does not parse this one again.
        stringStart = stringEnd;
        const keys = open.pop() ?? new Set();
        if (keys.has(key)) throw malformed(where, `it has the key ${quoted(key)} twice`);
        open.push(keys.add(key));
        checkLimit(where, keys.size - Number(keys.has("__metadata__")), "tensors");
        checkLimit(where, ++counts.keys, "JSON keys");
      }
    }
  }
}
