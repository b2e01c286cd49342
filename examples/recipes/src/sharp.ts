import { type Device, Tensor } from "@halyard/core";
import sharp, { type Channels } from "sharp";

/** Decodes an image file. Its `pixels` have the shape [height, width, channels], and last until it is disposed. */
export async function decode(file: string | Uint8Array, device: Device) {
  const { data, info } = await sharp(file).raw().toBuffer({ resolveWithObject: true });
  const buffer = device.wrapBuffer(data);
  const pixels = Tensor.fromBuffer(buffer, { dtype: "uint8", shape: [info.height, info.width, info.channels] });
  return { pixels, [Symbol.dispose]: () => buffer.dispose() };
}

/** Encodes a contiguous tensor of the shape [height, width, channels], once earlier work on it is done. */
export async function encodePng(pixels: Tensor<"uint8">): Promise<Buffer> {
  const [height, width, channels] = pixels.shape as [number, number, Channels];
  using mapping = await pixels.map("read");
  const encoder = sharp(mapping.data, { raw: { width, height, channels } }).png();
  return await encoder.toBuffer(); // without this await, the mapping would end while sharp still reads it
}
