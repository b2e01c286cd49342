import type { ImageDescription, ImageFormat } from "@halyard/core";
import type { BufferImpl, ImageImpl } from "@halyard/core/plugin";
import { attempt, CL, create, type Handle, numberInfo } from "./library.ts";

/** Each format's cl_image_format, as one word: the channel type, then the channel order (RGBA or R). */
const FORMATS: Record<ImageFormat, bigint> = {
  rgba8unorm: 0x10d2_000010b5n,
  rgba16float: 0x10dd_000010b5n,
  rgba32float: 0x10de_000010b5n,
  r32float: 0x10de_000010b0n,
};

/** One reference to a cl_mem. */
export class Memory implements BufferImpl {
  readonly native: Handle;

  constructor(native: Handle) {
    this.native = native;
  }

  free(): void {
    attempt("clReleaseMemObject", this.native);
  }
}

/** One reference to an image2d. */
export class Image extends Memory implements ImageImpl {
  readonly description: ImageDescription;

  constructor(native: Handle, description: ImageDescription) {
    super(native);
    this.description = description;
  }
}

export function createImage(context: Handle, description: ImageDescription): Image {
  const { width, height, format } = description;
  // A cl_image_desc has nine words, and the rest are zero for a plain 2-D image.
  const shape = new BigUint64Array(9);
  shape.set([CL.MEM_OBJECT_IMAGE2D, width, height].map(BigInt));
  const native = create("clCreateImage", context, CL.MEM_READ_WRITE, BigUint64Array.of(FORMATS[format]), shape, null);
  return new Image(native, description);
}

export function describeImage(native: Handle): ImageDescription {
  const info = (property: number) => numberInfo("clGetImageInfo", native, property);
  const formats = Object.keys(FORMATS) as ImageFormat[];
  const format = formats.find((name) => FORMATS[name] === info(CL.IMAGE_FORMAT));
  if (!format) throw new Error(`the image's format is none of ${formats.join(", ")}`);
  return { width: Number(info(CL.IMAGE_WIDTH)), height: Number(info(CL.IMAGE_HEIGHT)), format };
}
