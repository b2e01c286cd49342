import type { RowResult } from "../harness/contest.ts";
import { HALYARD } from "../harness/suite.ts";
import { duration } from "./format.ts";

const COLUMNS = 2;
const PANEL_WIDTH = 430;
const NAME_WIDTH = 114;
const BAR_WIDTH = 230;
const LINE_HEIGHT = 20;

// The chart paints its own ground, as a page's theme need not be the system's.
const palette = (ground: string, ink: string, ours: string, theirs: string): string =>
  `.ground { fill: ${ground} } text { fill: ${ink} } .ours rect { fill: ${ours} } .theirs rect { fill: ${theirs} }`;
const STYLE = `
  text { font-family: system-ui, sans-serif; font-size: 13px }
  .title, .ours { font-weight: 600 }
  ${palette("#ffffff", "#1f2328", "#0969da", "#afb8c1")}
  @media (prefers-color-scheme: dark) { ${palette("#0d1117", "#e6edf3", "#4493f8", "#59636e")} }
`;

/** An SVG with a panel for each row, in which a bar's length is a contender's speed. */
export function chart(rows: readonly RowResult[]): string {
  const panels: string[] = [];
  let top = 62;
  for (let first = 0; first < rows.length; first += COLUMNS) {
    const band = rows.slice(first, first + COLUMNS);
    for (const [column, result] of band.entries()) {
      panels.push(`<g transform="translate(${20 + column * PANEL_WIDTH} ${top})">\n${panel(result)}\n</g>`);
    }
    top += (Math.max(...band.map(({ timings }) => timings.size)) + 2.2) * LINE_HEIGHT;
  }
  const [width, height] = [COLUMNS * PANEL_WIDTH, Math.round(top - LINE_HEIGHT)];
  const caption = "Speed: a longer bar is faster. Each label gives the median time.";
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>${caption}</title>
<style>${STYLE}</style>
<rect class="ground" width="${width}" height="${height}" rx="8"/>
<text x="20" y="28">${caption}</text>
${panels.join("\n")}
</svg>
`;
}

function panel({ row, timings }: RowResult): string {
  const ranked = [...timings].sort(([, a], [, b]) => a.medianMs - b.medianMs);
  const fastestMs = Math.min(...ranked.map(([, { medianMs }]) => medianMs));
  const bars = ranked.map(([name, { medianMs }], rank) => {
    const length = Math.max(1, Math.round((BAR_WIDTH * fastestMs) / medianMs));
    return [
      `<g class="${name === HALYARD ? "ours" : "theirs"}" transform="translate(0 ${(rank + 1) * LINE_HEIGHT + 2})">`,
      `<text>${escaped(name)}</text>`,
      `<rect x="${NAME_WIDTH}" y="-11" width="${length}" height="13" rx="2"/>`,
      `<text x="${NAME_WIDTH + length + 6}">${duration(medianMs)}</text></g>`,
    ].join("");
  });
  return [`<text class="title">${escaped(row.title)}</text>`, ...bars].join("\n");
}

const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
