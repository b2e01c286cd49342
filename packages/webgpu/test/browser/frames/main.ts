// What the tests of frames use inside the page.

import { openDevice, ResizableImage } from "@halyard/core";
import { inputImage, kernel, outputImage } from "@halyard/core/kernel";
import "@halyard/cpu";
import { present, writeExternalImage } from "@halyard/webgpu";

/** Traced anew by each call, so that its first launch holds the stream while it compiles. */
const newInvert = () =>
  kernel({ from: inputImage("rgba8unorm"), to: outputImage("rgba8unorm") }, ({ from, to }, [y, x]) => {
    const [red, green, blue, alpha] = from.at(y, x);
    to.set([y, x], [red.neg().add(1), green.neg().add(1), blue.neg().add(1), alpha]);
  });

/** 3×2 opaque pixels, all different, and different for each `seed`. */
const pixelsOf = (seed) => Uint8ClampedArray.from({ length: 24 }, (_, at) => (at % 4 === 3 ? 255 : seed + 7 * at));

const frameOf = (seed) =>
  new VideoFrame(pixelsOf(seed), { format: "RGBA", codedWidth: 3, codedHeight: 2, timestamp: 0 });

const imageOn = (device, format = "rgba8unorm") => device.createImage({ width: 3, height: 2, format });

/** What a canvas shows. */
function shown(canvas) {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  context.drawImage(canvas, 0, 0);
  return [...context.getImageData(0, 0, canvas.width, canvas.height).data];
}

/** Presents, and gives what the canvas shows in the stream's next turn, before the page can replace it. */
function presented(image, canvas) {
  present(image, canvas);
  return new Promise((resolve) => image.device.stream.external(() => resolve(shown(canvas))));
}

/** Holds a stream until the function that it gives is called. */
function hold(stream) {
  const { promise, resolve } = Promise.withResolvers();
  stream.external(() => promise);
  return resolve;
}

function refusalOf(call) {
  try {
    call();
    return "no refusal";
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

Object.assign(globalThis, { openDevice, ResizableImage, present, writeExternalImage });
Object.assign(globalThis, { newInvert, pixelsOf, frameOf, imageOn, shown, presented, hold, refusalOf });
