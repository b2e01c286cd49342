// A device's card: what it is, its picture and time, or why it has none.

import { type DeviceInfo, HalyardError } from "@halyard/core";
import { find, setText } from "./dom.ts";

export type Platform = "cpu" | "webgpu";

export const canvasOf = (platform: Platform): HTMLCanvasElement => find(`#${platform} canvas`);

export function showDevice(platform: Platform, { kind, description }: DeviceInfo): void {
  let about = description;
  if (kind === "software-gpu") about = `Software adapter, not a GPU: ${description}`;
  // Here the device's own description speaks to a programmer, of headers that a visitor cannot change.
  if (kind === "cpu" && !crossOriginIsolated) about = "WebAssembly SIMD on 1 thread";
  setText(`#${platform} .about`, about);
}

export function showWorking(platform: Platform): void {
  find(`#${platform}`).dataset.state = "working";
}

export function showTime(platform: Platform, milliseconds: number): void {
  find(`#${platform}`).dataset.state = "done";
  // Browsers coarsen their clocks to 0.1 ms.
  const figure = milliseconds < 0.1 ? "< 0.1" : milliseconds.toFixed(milliseconds < 100 ? 1 : 0);
  setText(`#${platform} .time`, `${figure} ms`);
  setText(`#${platform} .problem`, "");
}

export function showProblem(platform: Platform, text: string): void {
  find(`#${platform}`).dataset.state = "problem";
  setText(`#${platform} .time`, "–");
  setText(`#${platform} .problem`, text);
}

export function showAbsent(platform: Platform): void {
  setText(`#${platform} .about`, "Not available");
  if (platform === "cpu") showProblem(platform, "This browser cannot run WebAssembly SIMD.");
  else if (!isSecureContext) showProblem(platform, "WebGPU works only on a page served over HTTPS.");
  else if (!("gpu" in navigator))
    showProblem(platform, "This browser has no WebGPU. The same kernel still runs on cpu.");
  else showProblem(platform, "WebGPU found no graphics card. Check that the browser's hardware acceleration is on.");
}

export function showFailure(platform: Platform, error: unknown): void {
  const isFull = error instanceof HalyardError && error.code === "OUT_OF_MEMORY";
  const what = isFull ? "has too little memory for this picture" : "stopped working";
  showProblem(platform, `This device ${what}. Pick a kernel or a picture to start it again.`);
  console.warn(error);
}
