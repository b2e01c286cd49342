import type { DType } from "./dtype.ts";

/** How an image stores a pixel. Kernels see every channel as a float32. */
export type ImageFormat = "rgba8unorm" | "rgba16float" | "rgba32float" | "r32float";

/** The size, in pixels, and the format of an image. */
export interface ImageDescription {
  width: number;
  height: number;
  format: ImageFormat;
}

/** A rectangle of pixels. */
export interface ImageRegion {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The layout of one pixel: `channels` elements of `dtype`, in `bytes` bytes. */
export interface PixelLayout {
  readonly dtype: DType;
  readonly channels: 1 | 4;
  readonly bytes: number;
}

/** The pixel of each format. */
export const PIXEL_LAYOUTS: Readonly<Record<ImageFormat, PixelLayout>> = {
  rgba8unorm: { dtype: "uint8", channels: 4, bytes: 4 },
  rgba16float: { dtype: "float16", channels: 4, bytes: 8 },
  rgba32float: { dtype: "float32", channels: 4, bytes: 16 },
  r32float: { dtype: "float32", channels: 1, bytes: 4 },
};

export const IMAGE_FORMATS = Object.keys(PIXEL_LAYOUTS) as readonly ImageFormat[];
