import { roundUp } from "@halyard/bytes";
import type { ImageFormat } from "@halyard/core";
import { PIXEL_LAYOUTS } from "@halyard/core/plugin";
import type { Encoder } from "../queue/encoder.ts";
import { copyRows, PIECE_BYTES, type Rows, someRows } from "./bytes.ts";

/** WebGPU copies between textures and buffers only with rows a multiple of this apart. */
const ROW_ALIGNMENT = 256;

interface Corner {
  readonly texture: GPUTexture;
  readonly origin: readonly [x: number, y: number];
}

interface Size {
  readonly width: number;
  readonly height: number;
}

/** Copies a rectangle between two textures, or between a texture and rows at any offset and pitch. */
export function copyPixels(encoder: Encoder, source: Corner | Rows, destination: Corner | Rows, size: Size): void {
  if (!("texture" in source)) copyWithRows(encoder, destination as Corner, source, size, "to texture");
  else if ("texture" in destination) encoder.commands.copyTextureToTexture(source, destination, size);
  else copyWithRows(encoder, source, destination, size, "to rows");
}

function copyWithRows(
  encoder: Encoder,
  corner: Corner,
  rows: Rows,
  size: Size,
  direction: "to texture" | "to rows",
): void {
  const { texture, origin } = corner;
  const { width, height } = size;
  const pixelBytes = PIXEL_LAYOUTS[texture.format as ImageFormat].bytes;
  const copyAligned = ({ buffer, byteOffset, rowPitch }: Rows, firstRow: number, count: number) => {
    const inBuffer = { buffer, offset: byteOffset, bytesPerRow: count > 1 ? rowPitch : undefined };
    const inTexture = { texture, origin: [origin[0], origin[1] + firstRow] };
    if (direction === "to texture") encoder.commands.copyBufferToTexture(inBuffer, inTexture, [width, count]);
    else encoder.commands.copyTextureToBuffer(inTexture, inBuffer, [width, count]);
  };
  if (rows.byteOffset % pixelBytes === 0 && (height === 1 || rows.rowPitch % ROW_ALIGNMENT === 0)) {
    copyAligned(rows, 0, height);
    return;
  }

  const rowBytes = width * pixelBytes;
  const rowPitch = roundUp(rowBytes, ROW_ALIGNMENT);
  const bandHeight = Math.max(1, Math.floor(PIECE_BYTES / Math.max(rowPitch, rows.rowPitch)));
  for (let firstRow = 0; firstRow < height; firstRow += bandHeight) {
    const count = Math.min(bandHeight, height - firstRow);
    const band = someRows(rows, rowBytes, firstRow, count);
    const scratch = { ...encoder.takeScratch(count * rowPitch), rowPitch };
    if (direction === "to texture") copyRows(encoder, band, scratch, rowBytes, count);
    copyAligned(scratch, firstRow, count);
    if (direction === "to rows") copyRows(encoder, scratch, band, rowBytes, count);
    encoder.giveScratch(scratch);
  }
}
