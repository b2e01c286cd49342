// Moving a tensor's elements, whatever its strides and device. What is not contiguous goes through a packed copy.

import { isDense } from "../../base/layout.ts";
import type { DeviceQueue } from "../device/context.ts";
import { copyBytes, fillBytes, readBytes, STAGING_CHUNK_BYTES, withStaging, writeBytes } from "../memory/transfers.ts";
import { viewsOverlap } from "../memory/view.ts";
import { assign } from "./assign.ts";
import { packedByteLength, type TensorView, tensorView } from "./tensor-view.ts";
import { broadcast, sliced } from "./views.ts";

/** Lends `use` a contiguous tensor of the same dtype and shape, on the queue's device. */
function withPacked<T>(queue: DeviceQueue, like: TensorView, use: (packed: TensorView) => T): T {
  like.view.allocation.admit(like.view);
  return withStaging(queue, packedByteLength(like), (staging) => use(tensorView(staging, like.dtype, like.shape)));
}

/** Visits the tensor in row-major pieces, each with a packed copy to use and its part of `bytes`. */
function inPackedPieces(
  queue: DeviceQueue,
  tensor: TensorView,
  bytes: Uint8Array,
  visit: (piece: TensorView, packed: TensorView, bytes: Uint8Array) => void,
): void {
  if (bytes.length <= STAGING_CHUNK_BYTES) {
    withPacked(queue, tensor, (packed) => visit(tensor, packed, bytes));
    return;
  }
  tensor.view.allocation.admit(tensor.view);
  const axis = tensor.shape.findIndex((size) => size > 1);
  const size = tensor.shape[axis] as number;
  const stepBytes = bytes.length / size;
  const steps = Math.max(Math.floor(STAGING_CHUNK_BYTES / stepBytes), 1);
  for (let start = 0; start < size; start += steps) {
    const part = bytes.subarray(start * stepBytes, (start + steps) * stepBytes);
    inPackedPieces(queue, sliced(tensor, axis, start, start + steps), part, visit);
  }
}

export function readTensor(queue: DeviceQueue, source: TensorView, into: Uint8Array): Promise<unknown> {
  if (source.contiguous) return readBytes(queue, source.view, into);
  const reads: Promise<void>[] = [];
  inPackedPieces(queue, source, into, (piece, packed, bytes) => {
    assign(queue, piece, packed);
    reads.push(readBytes(queue, packed.view, bytes));
  });
  return Promise.all(reads);
}

export function writeTensor(queue: DeviceQueue, destination: TensorView, data: Uint8Array): void {
  if (destination.contiguous) {
    writeBytes(queue, destination.view, data);
    return;
  }
  inPackedPieces(queue, destination, data, (piece, packed, bytes) => {
    writeBytes(queue, packed.view, bytes);
    assign(queue, packed, piece);
  });
}

/** `element` is the bytes of one element. */
export function fillTensor(queue: DeviceQueue, destination: TensorView, element: Uint8Array): void {
  if (isDense(destination)) {
    fillBytes(queue, destination.view, element);
    return;
  }
  withStaging(queue, element.length, (staging) => {
    fillBytes(queue, staging, element);
    assign(queue, broadcast(tensorView(staging, destination.dtype, []), destination.shape), destination);
  });
}

/** Between tensors of one dtype and shape, on any devices. They may overlap. */
export function copyTensor(queue: DeviceQueue, source: TensorView, destination: TensorView): void {
  const from = source.view.allocation.context;
  const to = destination.view.allocation.context;
  source.view.allocation.admit(source.view);
  destination.view.allocation.admit(destination.view);
  if (source.contiguous && destination.contiguous) {
    copyBytes(queue, source.view, destination.view);
  } else if (from === to && !viewsOverlap(source.view, destination.view)) {
    to.atPointOf(queue, (own) => assign(own, source, destination));
  } else if (!source.contiguous) {
    from.atPointOf(queue, (own) =>
      withPacked(own, source, (packed) => {
        assign(own, source, packed);
        copyTensor(own, packed, destination);
      }),
    );
  } else {
    to.atPointOf(queue, (own) =>
      withPacked(own, destination, (packed) => {
        copyBytes(own, source.view, packed.view);
        assign(own, packed, destination);
      }),
    );
  }
}

/** As `copyTensor`, between dtypes. The destination's device converts. */
export function castTensor(queue: DeviceQueue, source: TensorView, destination: TensorView): void {
  const to = destination.view.allocation.context;
  source.view.allocation.admit(source.view);
  destination.view.allocation.admit(destination.view);
  to.atPointOf(queue, (own) => {
    if (source.view.allocation.context === to && !viewsOverlap(source.view, destination.view)) {
      assign(own, source, destination);
      return;
    }
    withPacked(own, source, (packed) => {
      copyTensor(own, source, packed);
      assign(own, packed, destination);
    });
  });
}
