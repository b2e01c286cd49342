// The benchmark owns the text between a pair of comments in a page, and leaves the prose around them.

const markersOf = (name: string): [open: string, close: string] => [
  `<!-- figures: ${name} -->`,
  `<!-- end of figures: ${name} -->`,
];

/** Where the text between the markers starts and ends, if the page has them. */
function span(page: string, name: string): [start: number, end: number] | undefined {
  const [open, close] = markersOf(name);
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 && end < 0) return undefined;
  if (start < 0 || end < start) throw new Error(`the page needs ${open} and then ${close}`);
  return [start + open.length, end];
}

/** The text between the markers of that name. Empty if the page has none. */
export const marked = (page: string, name: string): string => page.slice(...(span(page, name) ?? [0, 0]));

/** `page` with `text` between the markers of that name, which are added at the end if it has none. */
export function withMarked(page: string, name: string, text: string): string {
  const found = span(page, name);
  if (!found) return `${page}\n## ${name}\n\n${markersOf(name).join(text)}\n`;
  return page.slice(0, found[0]) + text + page.slice(found[1]);
}
