// Reads the options of a tensor's makers and copies.

import { checkOptions } from "../base/checks.ts";
import type { DType } from "../base/dtype.ts";
import { knownOptions } from "../base/slips.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import { ALLOCATE_OPTIONS, type AllocateOptions } from "./allocate.ts";
import type { Device } from "./device.ts";
import type { OnStream } from "./stream.ts";
import { contextOf, ON_STREAM, queueOf } from "./unwrap.ts";

/** Where and how to make a tensor. */
export interface TensorOptions<D extends DType> extends AllocateOptions {
  /** The device to allocate it on. */
  device: Device;
  /** The type of its elements. The default is that of a typed array that is given, and otherwise "float32". */
  dtype?: D;
}

export type FromOptions<D extends DType> = TensorOptions<D> & { shape?: readonly number[] };

export const TENSOR_OPTIONS = ["device", "dtype", ...ALLOCATE_OPTIONS];
export const FROM_OPTIONS = [...TENSOR_OPTIONS, "shape"];

/** The queue of `stream`, or else the device's own. It does not check which device the stream belongs to. */
export function queueOrDefault(context: DeviceContext, { stream }: OnStream): DeviceQueue {
  return stream === undefined ? context.queue : queueOf(stream);
}

/** As `chosenQueue`, for a copy between devices, which any device's stream may carry. */
export function anyQueue(
  context: DeviceContext,
  options: OnStream | undefined,
  method: string,
  known = ON_STREAM,
): DeviceQueue {
  return queueOrDefault(context, knownOptions(options, known, method, context));
}

/** Checks the options of a new tensor, and gives its device. */
export function contextIn(options: TensorOptions<DType>, known: readonly string[], maker: string): DeviceContext {
  const context = contextOf(checkOptions(options).device, "options.device");
  knownOptions(options, known, maker, context);
  return context;
}
