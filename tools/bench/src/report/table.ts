// Markdown tables, written and read back.

/** A table's cells, line by line. The first line is its heading. */
export type Table = readonly (readonly string[])[];

/** A line stops at its last cell that holds anything, and Markdown fills in the rest. */
export function printTable([heading = [], ...lines]: Table): string {
  const escaped = (cell: string): string => cell.replace(/\||(?<=\w)\*(?=\w)/g, "\\$&");
  const printed = (line: readonly string[]): string => {
    const cells = line.slice(0, line.findLastIndex(Boolean) + 1);
    return `| ${cells.map(escaped).join(" | ")} |`;
  };
  return [printed(heading), `|${"---|".repeat(heading.length)}`, ...lines.map(printed)].join("\n");
}

/** The table that {@link printTable} put into `text`. */
export function parseTable(text: string): Table {
  const unescaped = (cell: string): string => cell.replace(/\\([|*])/g, "$1");
  const lines = text.split("\n").filter((line) => line.startsWith("| "));
  return lines.map((line) => line.slice("| ".length, -" |".length).split(" | ").map(unescaped));
}
