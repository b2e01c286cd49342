// From the public objects that users pass to the internals behind them. The classes are known here by type alone, so
// that they can all take each other as arguments without importing each other.

import { invalid, notInstance, stampVersion } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import type { ImageView } from "../runtime/image/image-view.ts";
import { checkLive, type View } from "../runtime/memory/view.ts";
import type { TensorView } from "../runtime/tensor/tensor-view.ts";
import type { Device } from "./device.ts";
import type { OnStream } from "./stream.ts";

export const CONTEXT: unique symbol = Symbol("context");
export const QUEUE: unique symbol = Symbol("queue");
export const BUFFER: unique symbol = Symbol("buffer");
export const IMAGE: unique symbol = Symbol("image");
export const TENSOR: unique symbol = Symbol("tensor");
export { INSPECT } from "../base/checks.ts";

/** Anything that a user may pass, as seen through the keys. */
export type Wrapper =
  | {
      readonly [CONTEXT]?: DeviceContext;
      readonly [QUEUE]?: DeviceQueue;
      readonly [BUFFER]?: View;
      readonly [IMAGE]?: ImageView;
      readonly [TENSOR]?: TensorView;
    }
  | undefined;

/** Gives a class a name that survives minifiers, and the version of this copy of core. */
export function publicClass({ prototype }: { readonly prototype: object }, name: string): void {
  Object.defineProperty(prototype, Symbol.toStringTag, { value: name });
  stampVersion(prototype);
}

export function notConstructible(name: string, maker: string): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `a ${name} is made by ${maker}, and not with new`);
}

export function deviceOf(context: DeviceContext): Device {
  return context.device as Device;
}

export function contextOf(device: unknown, name: string): DeviceContext {
  const context = (device as Wrapper)?.[CONTEXT];
  if (context === undefined) throw notInstance(name, "Device", device);
  context.checkOpen();
  return context;
}

export function viewOf(buffer: unknown, name: string): View {
  const view = (buffer as Wrapper)?.[BUFFER];
  if (view === undefined) {
    const isTensor = (buffer as Wrapper)?.[TENSOR] !== undefined;
    throw isTensor
      ? invalid(name, "a DeviceBuffer, such as tensor.buffer", buffer)
      : notInstance(name, "DeviceBuffer", buffer);
  }
  return checkLive(view, name);
}

export function imageOf(image: unknown, name: string): ImageView {
  const imageView = (image as Wrapper)?.[IMAGE];
  if (imageView === undefined) throw notInstance(name, "DeviceImage", image);
  checkLive(imageView.view, name);
  return imageView;
}

export function tensorOf(tensor: unknown, name: string): TensorView {
  const tensorView = (tensor as Wrapper)?.[TENSOR];
  if (tensorView === undefined) throw notInstance(name, "Tensor", tensor);
  checkLive(tensorView.view, name);
  return tensorView;
}

export function queueOf(stream: unknown): DeviceQueue {
  const queue = (stream as Wrapper)?.[QUEUE];
  if (queue === undefined) throw notInstance("stream", "Stream", stream);
  return queue;
}

/** As `queueOf`, for a stream that must be of that device. */
export function ownQueueOf(context: DeviceContext, stream: unknown): DeviceQueue {
  const queue = queueOf(stream);
  if (queue.owner !== context) throw wrongDevice("stream", queue.owner, context);
  return queue;
}

export const ON_STREAM: readonly string[] = ["stream"];

/** The queue that `options` choose for work on that device. `method` takes them, and knows those of `known`. */
export function chosenQueue(
  context: DeviceContext,
  options: OnStream | undefined,
  method: string,
  known = ON_STREAM,
): DeviceQueue {
  const { stream } = knownOptions(options, known, method, context);
  return stream === undefined ? context.queue : ownQueueOf(context, stream);
}

export function checkOnDevice(view: View, context: DeviceContext, name: string): View {
  if (view.allocation.context !== context) throw wrongDevice(name, view.allocation.context, context);
  return view;
}

export function wrongDevice(name: string, actual: DeviceContext, expected: DeviceContext): HalyardError {
  const other = actual.name === expected.name ? `another Device opened on ${actual.name}` : actual.name;
  return new HalyardError("INVALID_ARGUMENT", `${name} must be on ${expected.name}, but is on ${other}`);
}
