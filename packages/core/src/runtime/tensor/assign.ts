// Element-by-element copies and casts on one device.

import { DTYPE_TRAITS, type DType } from "../../base/dtype.ts";
import { MAX_RANK } from "../../base/layout.ts";
import type { DeviceQueue } from "../device/context.ts";
import { issueLaunch, MAX_INDEX } from "../launch/launch.ts";
import { copyBytes } from "../memory/transfers.ts";
import { assignKernel } from "./assign-kernel.ts";
import { assignOnHost, MAX_HOST_SPAN_BYTES } from "./assign-on-host.ts";
import { type TensorView, tensorView } from "./tensor-view.ts";
import { sliced } from "./views.ts";

type Pair = readonly [source: TensorView, destination: TensorView];

const BITS_OF_WIDTH = { 1: "uint8", 2: "uint16", 4: "uint32", 8: "uint64" } as const;

/** Between tensors of one shape that do not overlap, both on the queue's device. The destination repeats no element. */
export function assign(queue: DeviceQueue, source: TensorView, destination: TensorView): void {
  if (source.size === 0) return;
  source.view.allocation.admit(source.view);
  destination.view.allocation.admit(destination.view);
  const { kernelDTypes } = queue.owner.info;
  const asBits = (tensor: TensorView): TensorView => bitsOf(tensor, kernelDTypes);
  const copying = source.dtype === destination.dtype;
  assignInPieces(queue, copying ? [asBits(source), asBits(destination)] : [source, destination]);
}

/** The same bytes as unsigned integers, which keep every bit on any device, and share kernels between dtypes. */
function bitsOf({ view, dtype, shape, strides }: TensorView, kernelDTypes: readonly DType[]): TensorView {
  const bits = BITS_OF_WIDTH[DTYPE_TRAITS[dtype].bytes];
  if (bits !== "uint64" || kernelDTypes.includes(bits)) return tensorView(view, bits, shape, strides);
  return tensorView(view, "uint32", [...shape, 2], [...strides.map((stride) => stride * 2), 1]);
}

function assignInPieces(queue: DeviceQueue, pair: Pair): void {
  const [source, destination] = simplified(pair);
  const { shape } = source;
  if (source.dtype === destination.dtype && source.contiguous && destination.contiguous) {
    copyBytes(queue, source.view, destination.view);
    return;
  }
  const { kernels, info, impl } = queue.owner;
  const kernel = impl.compile && assignKernel(source.dtype, destination.dtype, Math.min(shape.length, MAX_RANK));
  const onDevice = kernel !== undefined && kernels.refusalOf(kernel) === undefined;
  const maxSpanBytes = onDevice ? Math.min(info.limits.maxKernelArgumentBytes, MAX_INDEX) : MAX_HOST_SPAN_BYTES;
  const tooLong = [source, destination].find(({ view, size }) => view.byteLength > maxSpanBytes && size > 1);
  if (tooLong !== undefined || shape.length > MAX_RANK) {
    const reach = shape.map((size, axis) => (size - 1) * ((tooLong ?? destination).strides[axis] as number));
    const axis = tooLong === undefined ? shape.indexOf(Math.min(...shape)) : reach.indexOf(Math.max(...reach));
    const middle = Math.floor((shape[axis] as number) / 2);
    assignInPieces(queue, [sliced(source, axis, 0, middle), sliced(destination, axis, 0, middle)]);
    assignInPieces(queue, [sliced(source, axis, middle), sliced(destination, axis, middle)]);
  } else if (onDevice) {
    issueLaunch(queue, kernel, { grid: shape, args: [source, destination], aliases: undefined }, true);
  } else {
    assignOnHost(queue, source, destination);
  }
}

/** The same pairs of elements in as few dimensions as can be, at least one, with the destination's densest last. */
function simplified([source, destination]: Pair): Pair {
  const axes = source.shape
    .map((size, axis) => ({ size, from: source.strides[axis] as number, to: destination.strides[axis] as number }))
    .filter(({ size }) => size > 1)
    .sort((a, b) => b.to - a.to);
  const merged: typeof axes = [];
  for (const axis of axes) {
    const outer = merged.at(-1);
    if (outer?.from === axis.size * axis.from && outer.to === axis.size * axis.to) {
      merged[merged.length - 1] = { ...axis, size: outer.size * axis.size };
    } else {
      merged.push(axis);
    }
  }
  if (merged.length === 0) merged.push({ size: 1, from: 1, to: 1 });
  const column = (key: "size" | "from" | "to"): number[] => merged.map((axis) => axis[key]);
  return [
    tensorView(source.view, source.dtype, column("size"), column("from")),
    tensorView(destination.view, destination.dtype, column("size"), column("to")),
  ];
}
