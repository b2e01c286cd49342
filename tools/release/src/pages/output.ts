/** What a program's comments say that it prints: each stands after a `console.log`, or alone on the next line. */
export function promisedLines(code: string): string[] {
  return [...code.matchAll(/console\.log\(.*;\s?[ \t]*\/\/ (.*)/g)].map(([, promised]) => promised as string);
}

/** Leaves out what pages leave out: spaces, and the length that Node prints after a typed array's name. */
const essence = (line: string): string => line.replace(/(?<=Array)\(\d+\)|\s/g, "").replaceAll("'", '"');

function keeps(printed: string, promised: string): boolean {
  if (!promised.startsWith("about ")) return essence(printed) === essence(promised);
  const rounded = printed.replace(/\d+\.\d+/g, (number) => String(Number(Number(number).toPrecision(3))));
  return essence(rounded).endsWith(essence(promised.slice("about ".length)));
}

/** Throws unless `output` has, in order, every line that `code` promises. "about" allows rounding to three digits. */
export function checkOutput(code: string, output: string): void {
  // Node breaks a long value into indented lines, and closes it on a line of its own.
  let lines = output.split(/\n(?![ \]}])/);
  for (const promised of promisedLines(code)) {
    const at = lines.findIndex((printed) => keeps(printed, promised));
    if (at < 0) throw new Error(`a comment promises "${promised}", but the program printed:\n${output}`);
    lines = lines.slice(at + 1);
  }
}
