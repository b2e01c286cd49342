// The card of the picture that the kernels are given.

import type { Picture } from "../input/picture.ts";
import { find, setText } from "./dom.ts";

function describe(name: string, detail: string, isLoading: boolean): void {
  setText("#original h2", name);
  setText("#original .detail", detail);
  find("#original").ariaBusy = String(isLoading);
}

/** Names a picture that is on its way. */
export function showLoading(name: string, detail: string): void {
  describe(name, detail, true);
}

export function showOriginal(name: string, { width, height, bitmap, original }: Picture): void {
  const size = `${original.width} × ${original.height}`;
  const isWhole = width === original.width && height === original.height;
  describe(name, isWhole ? `${size} pixels` : `${size}, shrunk to ${width} × ${height}`, false);
  const canvas = find<HTMLCanvasElement>("#original canvas");
  [canvas.width, canvas.height] = [width, height];
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
}
