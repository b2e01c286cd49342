// What the page does with an open device. Only the way in and the way out differ between cpu and webgpu.

import { type Device, type DeviceImage, type Explanation, type Stream, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { present, writeExternalImage } from "@halyard/webgpu";
import type { Picture } from "./input/picture.ts";
import { blur } from "./kernels/blur.ts";
import { edges } from "./kernels/edges.ts";
import { count, shift, spread } from "./kernels/equalise.ts";
import { resize } from "./kernels/resize.ts";

/** Queues the launches that make a new image of `photo`. What it disposes lasts until they are done. */
export type Effect = (stream: Pick<Stream, "launch">, photo: DeviceImage) => DeviceImage;

const newImage = (device: Device, width: number, height: number): DeviceImage =>
  device.createImage({ width, height, format: "rgba8unorm" });

export const EFFECTS = {
  resize(stream, photo) {
    const factor = 8;
    const result = newImage(photo.device, Math.ceil(photo.width / factor), Math.ceil(photo.height / factor));
    stream.launch(resize, [result.height, result.width], { factor, photo, result });
    return result;
  },

  blur(stream, photo) {
    const { device, width, height } = photo;
    using across = newImage(device, width, height);
    const result = newImage(device, width, height);
    stream.launch(blur, [height, width], { dy: 0, dx: 1, photo, result: across });
    stream.launch(blur, [height, width], { dy: 1, dx: 0, photo: across, result });
    return result;
  },

  edges(stream, photo) {
    const { device, width, height } = photo;
    const result = newImage(device, width, height);
    stream.launch(edges, [height, width], { photo, result });
    return result;
  },

  equalise(stream, photo) {
    const { device, width, height } = photo;
    using counts = Tensor.zeros([256], { device, dtype: "int32" });
    using shifts = Tensor.empty([256], { device, dtype: "int32" });
    const result = newImage(device, width, height);
    stream.launch(count, [height, width], { photo, counts });
    stream.launch(spread, [1], { area: width * height, counts, shifts });
    stream.launch(shift, [height, width], { shifts, photo, result });
    return result;
  },
} satisfies Record<string, Effect>;

export type EffectName = keyof typeof EFFECTS;

/** Puts a picture on the device. Its bitmap may be closed as soon as this returns. */
export function upload(device: Device, { width, height, bitmap, pixels }: Picture): DeviceImage {
  const photo = newImage(device, width, height);
  if (device.info.platform === "webgpu") writeExternalImage(photo, bitmap);
  else photo.write(pixels);
  return photo;
}

/** Compiles an effect's kernels without running them, and gives what each launch became. */
export function explain(effect: Effect, photo: DeviceImage): Promise<Explanation[]> {
  const explanations: Promise<Explanation>[] = [];
  const launch: Stream["launch"] = (kernel, grid, args) => explanations.push(photo.device.explain(kernel, grid, args));
  effect({ launch }, photo).dispose();
  return Promise.all(explanations);
}

/** Runs an effect and shows it. Gives its pixels, and the time of its kernels alone. */
export async function run(effect: Effect, photo: DeviceImage, canvas: HTMLCanvasElement) {
  const { stream, info } = photo.device;
  using start = stream.record({ timing: true });
  using result = effect(stream, photo);
  using end = stream.record({ timing: true });

  if (info.platform === "webgpu") present(result, canvas);
  // webgpu shows its result with no download. The page reads it all the same, to compare the devices.
  const pixels = new Uint8ClampedArray((await result.read()).buffer);
  if (info.platform !== "webgpu") {
    [canvas.width, canvas.height] = [result.width, result.height];
    canvas.getContext("2d")?.putImageData(new ImageData(pixels, result.width), 0, 0);
  }
  return { pixels, milliseconds: await end.elapsedSince(start) };
}
