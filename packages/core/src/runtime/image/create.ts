import { roundUp } from "@halyard/bytes";
import { checkChoice, checkOptions, checkSize, invalid } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { IMAGE_FORMATS, type ImageDescription, PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { ImageImpl } from "../../contract/memory.ts";
import { adopted, adoptedBlock } from "../device/adopt.ts";
import type { DeviceContext } from "../device/context.ts";
import { checkBufferLimit, type Entry, type OwnedView, own } from "../memory/owners.ts";
import { checkRowPitch, type ImageView, spanOfRows } from "./image-view.ts";

/** The `native` of an image on a platform that has no image objects: rows in one of its buffers. */
export interface PitchedImage extends ImageDescription {
  /** As `DeviceBuffer.native` gives it, and `Device.wrapBuffer` takes it. */
  handle: unknown;
  /** 0 by default. */
  byteOffset?: number;
  /** In bytes. By default the rows are packed. */
  rowPitch?: number;
}

export interface OwnedImage extends ImageView {
  readonly view: OwnedView;
}

/** Rows start where a GPU's wide loads are fastest. */
const ROW_ALIGNMENT = 128;

export function checkDescription(context: DeviceContext, description: ImageDescription): ImageDescription {
  const { width, height, format } = checkOptions(description, "description");
  const { maxImageSide } = context.info.limits;
  const checkSide = (side: unknown, name: string): number => {
    if (checkSize(side, name) === 0) throw invalid(name, "at least 1", side);
    if ((side as number) <= maxImageSide) return side as number;
    throw new HalyardError(
      "LIMIT_EXCEEDED",
      `${name} is ${side}, but maxImageSide is ${maxImageSide} on ${context.name}`,
    );
  };
  return {
    format: checkChoice(format, IMAGE_FORMATS, "format"),
    width: checkSide(width, "width"),
    height: checkSide(height, "height"),
  };
}

export function allocateImage(context: DeviceContext, given: ImageDescription, entry: Entry): OwnedImage {
  context.checkOpen();
  const description = checkDescription(context, given);
  const { impl } = context;
  if (impl.createImage !== undefined) {
    const create = (): ImageImpl => impl.createImage?.(description) as ImageImpl;
    const allocation = context.memory.allocateImage(JSON.stringify(description), packedBytes(description), create);
    return { ...description, view: own(allocation, entry), rowPitch: 0 };
  }
  const rowBytes = packedBytes({ ...description, height: 1 });
  const rowPitch = roundUp(rowBytes, ROW_ALIGNMENT);
  const byteLength = spanOfRows(rowBytes, description.height, rowPitch);
  checkBufferLimit(context, byteLength);
  return { ...description, view: own(context.memory.allocate(byteLength), entry), rowPitch };
}

export function wrapImage(context: DeviceContext, handle: unknown, release: () => void): OwnedImage {
  if (context.impl.createImage === undefined) return wrapPitched(context, handle as PitchedImage, release);
  const native = adopted(context, "image", () => context.impl.wrapImage?.(handle));
  const { width, height, format } = native.description;
  const block = { handle: native, byteOffset: 0, byteLength: packedBytes(native.description) };
  return { width, height, format, view: own(context.memory.adopt(block, release)), rowPitch: 0 };
}

function wrapPitched(context: DeviceContext, pitched: PitchedImage, release: () => void): OwnedImage {
  if (context.impl.wrapBuffer === undefined) adopted(context, "image", () => undefined);
  const { handle, byteOffset = 0, rowPitch: givenPitch } = checkOptions(pitched, "a PitchedImage");
  const description = checkDescription(context, pitched);
  const rowBytes = packedBytes({ ...description, height: 1 });
  const rowPitch = checkRowPitch(givenPitch, rowBytes);
  const byteLength = spanOfRows(rowBytes, description.height, rowPitch);
  const whole = adoptedBlock(context, handle, checkSize(byteOffset, "byteOffset") + byteLength);
  const block = { handle: whole.handle, byteOffset: whole.byteOffset + byteOffset, byteLength };
  if (block.byteOffset % 4 !== 0 || rowPitch % 4 !== 0) {
    block.handle.free();
    const problem = `an image's byteOffset and rowPitch must be multiples of 4, but are ${block.byteOffset} and ${rowPitch}`;
    throw new HalyardError("INVALID_ARGUMENT", problem);
  }
  return { ...description, view: own(context.memory.adopt(block, release)), rowPitch };
}

export function packedBytes({ width, height, format }: ImageDescription): number {
  return width * height * PIXEL_LAYOUTS[format].bytes;
}
