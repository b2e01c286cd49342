// Copies and casts for a device whose kernels cannot do them.

import { converterOf, elementsOf, type Stored } from "../../base/elements.ts";
import { forEachOffset, isDense } from "../../base/layout.ts";
import type { DeviceQueue } from "../device/context.ts";
import { hostBytes } from "../memory/host.ts";
import { readNow, writeNow } from "../memory/transfers.ts";
import type { TensorView } from "./tensor-view.ts";

/** Larger tensors go in pieces, which bounds the host memory taken and the time between event-loop turns. */
export const MAX_HOST_SPAN_BYTES = 4 * 2 ** 20;

export function assignOnHost(queue: DeviceQueue, source: TensorView, destination: TensorView): void {
  const dense = isDense(destination);
  queue.add({
    kind: "host",
    label: "copy",
    accesses: [
      { range: source.view, mode: "read" },
      { range: destination.view, mode: dense ? "overwrite" : "write" },
    ],
    async run() {
      const sourceBytes = hostBytes(source.view.byteLength);
      const destinationBytes = hostBytes(destination.view.byteLength);
      await readNow(source.view, sourceBytes);
      if (!dense) await readNow(destination.view, destinationBytes);
      const from = elementsOf(source.dtype, sourceBytes);
      const to = elementsOf(destination.dtype, destinationBytes);
      const convert = converterOf(source.dtype, destination.dtype);
      const sourceOffsets = new Int32Array(source.size);
      let next = 0;
      forEachOffset(source, (offset) => {
        sourceOffsets[next++] = offset;
      });
      next = 0;
      forEachOffset(destination, (offset) => {
        to[offset] = convert(from[sourceOffsets[next++] as number] as Stored);
      });
      await writeNow(destination.view, destinationBytes);
    },
  });
}
