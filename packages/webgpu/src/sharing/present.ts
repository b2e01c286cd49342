import { type DeviceImage, HalyardError, type OnStream } from "@halyard/core";
import { TextureUsage } from "../flags.ts";
import { wrongType } from "../handles.ts";
import { placeOf } from "./arguments.ts";
import type { Global } from "./host-types.ts";
import { Painter } from "./painter.ts";

type Canvas = Global<"HTMLCanvasElement"> | Global<"OffscreenCanvas">;

const painters = new WeakMap<GPUDevice, Painter>();

/** Calls are numbered. One whose stream was held must not cover what a later one, on another stream, has shown. */
let calls = 0;
const shownCalls = new WeakMap<Canvas, number>();

/**
 * Shows `image` on `canvas`, after the work on it that was issued earlier. The canvas takes the image's size. One that
 * is not configured becomes opaque; a configuration of your own is kept. An `r32float` image is shown in grey.
 */
export function present(image: DeviceImage, canvas: Canvas, options: OnStream = {}): void {
  const { gpu, stream } = placeOf("present()", image, options);
  const context = contextOf(canvas);
  const call = ++calls;
  let texture: GPUTexture | undefined;
  // A canvas's texture expires when the page yields, so it is asked for only in the stream's turn.
  const draw = (): void => {
    if (call < (shownCalls.get(canvas) ?? 0)) return;
    shownCalls.set(canvas, call);
    if (canvas.width !== image.width) canvas.width = image.width;
    if (canvas.height !== image.height) canvas.height = image.height;
    const alphaMode = configure(context, gpu);
    const painter = painters.get(gpu) ?? new Painter(gpu);
    painters.set(gpu, painter);
    painter.paint(texture ?? (image.native as GPUTexture), context.getCurrentTexture(), alphaMode);
  };
  stream.external(draw, { reads: [image] });
  // By a later turn the image may be disposed. Its texture lives until the turn is over.
  texture = image.native as GPUTexture;
}

function contextOf(canvas: Canvas): GPUCanvasContext {
  if (typeof canvas?.getContext !== "function") {
    throw wrongType("canvas", "an HTMLCanvasElement or an OffscreenCanvas", canvas);
  }
  let context: GPUCanvasContext | null;
  try {
    context = canvas.getContext("webgpu") as GPUCanvasContext | null;
  } catch (cause) {
    const message = "the canvas was transferred; present to the OffscreenCanvas that now controls it";
    throw new HalyardError("INVALID_ARGUMENT", message, { cause });
  }
  if (context !== null) return context;
  throw new HalyardError("INVALID_ARGUMENT", 'the canvas already has a context other than "webgpu"; use a new canvas');
}

/** Changes no more of the canvas's configuration than drawing needs, and gives its alpha mode. */
function configure(context: GPUCanvasContext, device: GPUDevice): GPUCanvasAlphaMode {
  const current = context.getConfiguration();
  const usage = (current?.usage ?? 0) | TextureUsage.RENDER_ATTACHMENT;
  if (current?.device !== device || current.usage !== usage) {
    context.configure({ format: navigator.gpu.getPreferredCanvasFormat(), ...current, device, usage });
  }
  return current?.alphaMode ?? "opaque";
}
