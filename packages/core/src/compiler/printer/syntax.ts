// Parentheses and indentation. Users' text never reaches the source, so brackets and spaces can be taken at face value.

const PRODUCTS = ["*", "/", "%"];
const SUMS = ["+", "-"];
const COMPARISONS = ["==", "!=", "<", "<=", ">", ">="];

/** The operators outside all brackets. */
function outerOperators(expression: string): string[] {
  let depth = 0;
  let outer = "";
  for (const character of expression) {
    if (character === "(" || character === "[") depth++;
    else if (character === ")" || character === "]") depth--;
    else if (depth === 0) outer += character;
  }
  return outer.split(" ").filter((_, position) => position % 2 === 1);
}

/** What may stand bare beside `operator`: the orders that everyone knows, which are also ones that WGSL allows. */
function bindingTighter(operator: string, side: "left" | "right"): string[] {
  const chained = (operators: string[]) => (side === "left" ? operators : []);
  if (PRODUCTS.includes(operator)) return chained(PRODUCTS);
  if (SUMS.includes(operator)) return [...PRODUCTS, ...chained(SUMS)];
  if (COMPARISONS.includes(operator)) return [...PRODUCTS, ...SUMS];
  if (["&&", "||", "?"].includes(operator)) return [...PRODUCTS, ...SUMS, ...COMPARISONS, ...chained([operator])];
  return ["&", "|", "^"].includes(operator) ? chained([operator]) : [];
}

function group(expression: string, bare: readonly string[]): string {
  return outerOperators(expression).every((operator) => bare.includes(operator)) ? expression : `(${expression})`;
}

export function infix(left: string, operator: string, right: string): string {
  const [first, second] = [bindingTighter(operator, "left"), bindingTighter(operator, "right")];
  return `${group(left, first)} ${operator} ${group(right, second)}`;
}

export function prefix(operator: string, operand: string): string {
  return operator + (operand.startsWith("-") ? `(${operand})` : group(operand, []));
}

export function conditional(condition: string, yes: string, no: string): string {
  const bare = [...bindingTighter("?", "right"), "&&", "||"];
  return `${group(condition, bare)} ? ${group(yes, bare)} : ${group(no, [...bare, "?", ":"])}`;
}

export function call(name: string, ...operands: readonly string[]): string {
  // WGSL would read the `a < b, c > d` in a list as a template.
  const listed = operands.map((operand, position) =>
    position < operands.length - 1 && outerOperators(operand).includes("<") ? `(${operand})` : operand,
  );
  return `${name}(${listed.join(", ")})`;
}

/** Indents by the brackets that end and start lines, and leaves no blank line at a block's start or after another. */
export function indent(source: string): string {
  let depth = 0;
  let result = "";
  let wantsText = true;
  for (const untrimmed of source.trim().split("\n")) {
    const line = untrimmed.trim();
    if (line === "" && wantsText) continue;
    if (/^[})]/.test(line)) depth = Math.max(depth - 1, 0);
    result += line === "" ? "\n" : `${"  ".repeat(depth)}${line}\n`;
    const opens = /[{(]$/.test(line);
    if (opens) depth++;
    wantsText = opens || line === "";
  }
  return result;
}
