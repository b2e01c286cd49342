// The README's table of speeds. It is made from the text of docs/performance.md alone, so the two cannot disagree, and a
// suite that did not run keeps its figures in both.

import { JAVASCRIPT } from "../harness/suite.ts";
import { CPU_BACKEND, GPU_JS, JAX, LIBRARIES, ONNX_RUNTIME_WEB, TENSORFLOW } from "../peers/names.ts";
import { threadCount } from "./format.ts";
import { recordedRow } from "./markdown.ts";
import { withMarked } from "./markers.ts";
import { printTable } from "./table.ts";

/** A row of docs/performance.md, and the peers of which the fastest is shown. */
type Source = readonly [suite: string, title: string, peers: readonly string[]];

type Headline = readonly [work: string, native: Source, cpu: Source];

const PORTABLE_PEERS = [JAVASCRIPT, GPU_JS, TENSORFLOW, JAX, ONNX_RUNTIME_WEB];
const PREPROCESSING = "Pre-processing 1080p to 640², host to host";

const formula = (title: string): Headline => [title, ["native", title, LIBRARIES], ["formulas", title, PORTABLE_PEERS]];

const model = (name: string, work: string): Headline => [
  `${name}, ${work}`,
  ["models", `${name} on cpu-native: ${work}`, LIBRARIES],
  ["models", `${name} on cpu: ${work}`, LIBRARIES],
];

const HEADLINES: readonly Headline[] = [
  formula("Matrix product, 1024³"),
  formula("Softmax of 4,096 rows of 1,000"),
  [PREPROCESSING, ["native", PREPROCESSING, [CPU_BACKEND]], ["cpu", PREPROCESSING, PORTABLE_PEERS]],
  model("ResNet-18", "one image"),
  model("SmolLM2-135M in Q8_0", "one token"),
  model("SmolLM2-135M in Q8_0", "a prompt of 128 tokens"),
  model("SmolLM2-135M in Q4_0", "a prompt of 128 tokens"),
];

/** `readme` with the headline figures of `performancePage` in place of its earlier ones. */
export function withHeadlines(readme: string, performancePage: string): string {
  const lines = HEADLINES.map(([work, ...sources]) => [
    work,
    ...sources.map((source) => cellOf(source, performancePage)),
  ]);
  const table = printTable([["Work", "cpu-native (C)", "cpu (WebAssembly)"], ...lines]);
  return withMarked(readme, "headlines", `\n${table}\n`);
}

function cellOf([suite, title, peers]: Source, page: string): string {
  const row = recordedRow(page, suite, title);
  const numberOf = (speed: string): number => Number(speed.replaceAll(",", ""));
  const [fastest] = [...(row?.speeds ?? [])]
    .filter(([peer]) => peers.includes(peer))
    .sort(([, a], [, b]) => numberOf(a) - numberOf(b));
  if (row === undefined || fastest === undefined) return "not measured";
  const [peer, speed] = fastest;
  const threads = threadCount(row.otherThreads.get(peer));
  return `${row.time}, **${speed}×** ${peer}${threads && ` on ${threads}`}`;
}
