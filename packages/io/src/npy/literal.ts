// The Python literals that a .npy header may hold. They are parsed, and never evaluated.

import { malformed, quoted } from "../errors.ts";
import { checkLimit } from "../limits.ts";

/** Tuples and lists are both arrays. A string keeps its escapes, as none that matters has any. */
export type Literal = string | bigint | boolean | null | Literal[] | Map<Literal, Literal>;

/** Python 2 wrote `u'text'` and `3L`. */
const TOKEN = /\s*(?:u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|(-?\d{1,40})L?|(\w+|\S)|$)/y;
const CLOSERS = new Map([
  ["(", ")"],
  ["[", "]"],
  ["{", "}"],
]);
const CONSTANTS = new Map([
  ["True", true],
  ["False", false],
  ["None", null],
]);

export function parseLiteral(where: string, text: string): Literal {
  let position = 0;

  function peek(): { end: number; value?: Literal; symbol?: string } {
    TOKEN.lastIndex = position;
    const [whole, string, digits, symbol = ""] = TOKEN.exec(text) as RegExpExecArray;
    const end = position + whole.length;
    if (string !== undefined) return { end, value: string.slice(1, -1) };
    if (digits !== undefined) return { end, value: BigInt(digits) };
    return { end, symbol, value: CONSTANTS.get(symbol) };
  }

  /** The end of the text is the symbol "". */
  function accept(wanted: string): boolean {
    const { end, symbol } = peek();
    if (symbol === wanted) position = end;
    return symbol === wanted;
  }

  function fail(): never {
    throw malformed(where, `its header is no Python literal, from ${quoted(text.slice(position, position + 30))} on`);
  }

  function parse(depth: number): Literal {
    checkLimit(where, depth, "levels of nesting");
    const { end, value, symbol = "" } = peek();
    const closer = CLOSERS.get(symbol);
    if (value === undefined && closer === undefined) fail();
    position = end;
    if (closer === undefined) return value as Literal;
    const items: Literal[] = [];
    const entries = new Map<Literal, Literal>();
    while (!accept(closer)) {
      const item = parse(depth + 1);
      if (closer !== "}") items.push(item);
      else if (!entries.has(item) && accept(":")) entries.set(item, parse(depth + 1));
      else fail();
      if (!accept(",") && peek().symbol !== closer) fail();
    }
    return closer === "}" ? entries : items;
  }

  const literal = parse(1);
  return accept("") ? literal : fail();
}
