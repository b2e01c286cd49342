// Moving pixels. A backend has at most one command for that; the rest is built here, with staging buffers.

import type { DeviceQueue } from "../device/context.ts";
import { copyBytes, fillBytes, readBytes, STAGING_CHUNK_BYTES, withStaging, writeBytes } from "../memory/transfers.ts";
import { bandOf, bufferSurface, type Surface, spanOfRows } from "./image-view.ts";

export function writeSurface(queue: DeviceQueue, destination: Surface, data: Uint8Array, rowPitch: number): void {
  if (isLaidOutAs(destination, rowPitch)) {
    writeBytes(queue, destination.view, data.subarray(0, destination.view.byteLength));
    return;
  }
  inBands(queue, destination, rowPitch, (band, staging, first) => {
    writeBytes(queue, staging.view, data.subarray(first * rowPitch, first * rowPitch + staging.view.byteLength));
    copyOnDevice(queue, staging, band);
  });
}

/** Into packed rows. */
export function readSurface(queue: DeviceQueue, source: Surface, into: Uint8Array): Promise<unknown> {
  const { rowBytes } = source;
  if (isLaidOutAs(source, rowBytes)) return readBytes(queue, source.view, into);
  const reads: Promise<void>[] = [];
  inBands(queue, source, rowBytes, (band, staging, first) => {
    copyOnDevice(queue, band, staging);
    reads.push(readBytes(queue, staging.view, into.subarray(first * rowBytes, (first + band.rows) * rowBytes)));
  });
  return Promise.all(reads);
}

export function clearSurface(queue: DeviceQueue, destination: Surface): void {
  const paddingIsOurs = destination.corner === undefined && !destination.view.allocation.isForeign;
  if (paddingIsOurs || isLaidOutAs(destination, destination.rowBytes)) {
    fillBytes(queue, destination.view, new Uint8Array(1));
    return;
  }
  inBands(queue, destination, destination.rowBytes, (band, staging) => {
    fillBytes(queue, staging.view, new Uint8Array(1));
    copyOnDevice(queue, staging, band);
  });
}

/** Between two surfaces of one size that do not overlap, on any two devices. */
export function copySurface(queue: DeviceQueue, source: Surface, destination: Surface): void {
  const from = source.view.allocation.context;
  const to = destination.view.allocation.context;
  source.view.allocation.admit(source.view);
  destination.view.allocation.admit(destination.view);
  if (from === to) {
    from.atPointOf(queue, (own) => copyOnDevice(own, source, destination));
    return;
  }
  const { rowBytes } = source;
  from.atPointOf(queue, (sending) =>
    inBands(sending, source, rowBytes, (band, packed, first) => {
      copyOnDevice(sending, band, packed);
      to.atPointOf(sending, (receiving) =>
        withStaging(receiving, packed.view.byteLength, (arrived) => {
          copyBytes(receiving, packed.view, arrived);
          copyOnDevice(receiving, bufferSurface(arrived, rowBytes, band.rows), bandOf(destination, first, band.rows));
        }),
      );
    }),
  );
}

/** Whether it is just bytes in a buffer, with rows `rowPitch` apart and no gaps that a plain transfer could harm. */
function isLaidOutAs(surface: Surface, rowPitch: number): boolean {
  return (
    surface.corner === undefined &&
    (surface.rows === 1 || (surface.rowPitch === rowPitch && rowPitch === surface.rowBytes))
  );
}

/** Visits the surface in bands of rows, each with a staging buffer for them, so that the staging stays small. */
function inBands(
  queue: DeviceQueue,
  surface: Surface,
  rowPitch: number,
  visit: (band: Surface, staging: Surface, first: number) => void,
): void {
  const { view, rowBytes, rows } = surface;
  view.allocation.admit(view);
  const bandRows = Math.min(Math.ceil(STAGING_CHUNK_BYTES / rowPitch), rows);
  withStaging(queue, spanOfRows(rowBytes, bandRows, rowPitch), (staging) => {
    for (let first = 0; first < rows; first += bandRows) {
      const band = bandOf(surface, first, Math.min(bandRows, rows - first));
      visit(band, bufferSurface(staging, rowBytes, band.rows, rowPitch), first);
    }
  });
}

function copyOnDevice(queue: DeviceQueue, source: Surface, destination: Surface): void {
  const { rowBytes, rows } = source;
  const image = [source, destination].find(({ corner }) => corner !== undefined);
  if (isLaidOutAs(source, rowBytes) && isLaidOutAs(destination, rowBytes)) {
    copyBytes(queue, source.view, destination.view);
    return;
  }
  const accesses = [
    { range: source.view, mode: "read" },
    { range: destination.view, mode: destination.gapless ? "overwrite" : "write" },
  ] as const;
  if (image !== undefined || queue.stream.copyRows !== undefined) {
    queue.add({ kind: "copyRectangle", label: "image copy", accesses, source, destination, rowBytes, rows });
  } else {
    for (let row = 0; row < rows; row++) copyRow(queue, source, destination, row);
  }
}

/** The padding after a row goes with it, so that a whole image's rows clear all of a failure's mark. */
function copyRow(queue: DeviceQueue, source: Surface, destination: Surface, row: number): void {
  const from = bandOf(source, row, 1).view;
  const to = bandOf(destination, row, 1).view;
  const padded = destination.gapless && row + 1 < destination.rows;
  queue.add({
    kind: "copy",
    label: "image copy",
    accesses: [
      { range: from, mode: "read" },
      { range: padded ? { ...to, byteLength: destination.rowPitch } : to, mode: "overwrite" },
    ],
    source: from,
    destination: to,
  });
}
