// The code pane. Its TypeScript is the text of the very files that the page runs.

import type { Explanation } from "@halyard/core";
import type { EffectName } from "../device.ts";
import deviceSource from "../device.ts?raw";
import blur from "../kernels/blur.ts?raw";
import edges from "../kernels/edges.ts?raw";
import equalise from "../kernels/equalise.ts?raw";
import levels from "../kernels/levels.ts?raw";
import resize from "../kernels/resize.ts?raw";
import type { Platform } from "./card.ts";
import { chosen, find, setText } from "./dom.ts";
import { highlight } from "./highlight.ts";

type Tab = "kernel" | "host" | Platform;
type Listing = readonly [title: string, code: string];

const SOURCES: Record<EffectName, string> = { resize, blur, edges, equalise };
const CAPTIONS: Record<Tab, string> = {
  kernel: "Written once, in TypeScript. Both devices run exactly this.",
  host: "The rest of the device code: upload, launch, time and show.",
  cpu: "Generated. Halyard compiles this listing to WebAssembly SIMD.",
  webgpu: "Generated. This is the WGSL that Halyard gives to the browser.",
};

const generated = new Map<`${Platform} ${EffectName}`, readonly Explanation[]>();
let shown: unknown;

function listingsOf(tab: Tab, effect: EffectName): Listing[] {
  if (tab === "host") return [["device.ts", deviceSource]];
  if (tab === "kernel") {
    const own: Listing = [`kernels/${effect}.ts`, SOURCES[effect]];
    return own[1].includes("./levels.ts") ? [own, ["kernels/levels.ts", levels]] : [own];
  }
  const launches = generated.get(`${tab} ${effect}`);
  if (launches === undefined) return [[`The code appears here once ${tab} has run this kernel.`, ""]];
  return launches.map(({ schedule, source }, i) => [`Launch ${i + 1} of ${launches.length}. ${schedule}`, source]);
}

/** Shows the chosen tab of the chosen kernel. Code that is already there keeps its scroll position. */
export function showCode(): void {
  const tab = chosen<Tab>("tab");
  const listings = listingsOf(tab, chosen("effect"));
  const text = listings.join();
  if (text === shown) return;
  shown = text;
  setText("#code-caption", CAPTIONS[tab]);
  const pane = find("#listings");
  pane.replaceChildren();
  for (const [title, code] of listings) {
    pane.appendChild(document.createElement("h3")).append(title);
    pane.appendChild(document.createElement("pre")).append(...highlight(code));
  }
  pane.scrollTo(0, 0);
}

/** Keeps what a device made of an effect, for its tab. */
export function setGenerated(platform: Platform, effect: EffectName, launches: readonly Explanation[]): void {
  generated.set(`${platform} ${effect}`, launches);
  showCode();
}
