// Moving a tensor's elements, whatever its strides and device. What is not contiguous goes through a packed copy.

import type { DeviceQueue } from "../device/context.ts";
import { copyBytes, fillBytes, readBytes, viewsOverlap, withStaging, writeBytes } from "../memory/transfers.ts";
import { assign } from "./assign.ts";
import { isDense } from "./layout.ts";
import { packedByteLength, type TensorView, tensorView } from "./tensor-view.ts";
import { broadcast } from "./views.ts";

/** Lends `use` a contiguous tensor of the same dtype and shape, on the queue's device. */
function withPacked<T>(queue: DeviceQueue, like: TensorView, use: (packed: TensorView) => T): T {
  like.view.allocation.admit(like.view);
  return withStaging(queue, packedByteLength(like), (staging) => use(tensorView(staging, like.dtype, like.shape)));
}

export function readTensor(queue: DeviceQueue, source: TensorView, into: Uint8Array): Promise<void> {
  if (source.contiguous) return readBytes(queue, source.view, into);
  return withPacked(queue, source, (packed) => {
    assign(queue, source, packed);
    return readBytes(queue, packed.view, into);
  });
}

export function writeTensor(queue: DeviceQueue, destination: TensorView, data: Uint8Array): void {
  if (destination.contiguous) {
    writeBytes(queue, destination.view, data);
    return;
  }
  withPacked(queue, destination, (packed) => {
    writeBytes(queue, packed.view, data);
    assign(queue, packed, destination);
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
