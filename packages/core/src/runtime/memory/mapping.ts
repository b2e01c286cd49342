import { checkChoice } from "../../base/checks.ts";
import type { ByteRange } from "../../base/ranges.ts";
import type { DeviceQueue } from "../device/context.ts";
import { recording, unrecorded } from "../ordering/recording.ts";
import type { AccessMode } from "../ordering/work.ts";
import { hostBytes } from "./host.ts";
import { readBytes, writeBytes } from "./transfers.ts";
import { checkLive, hostViewOf, isHostVisible, type View } from "./view.ts";

/** "write" promises to set every byte, so the old contents need not be fetched. */
export type MapMode = "read" | "write" | "read-write";

/**
 * The host's access to a device's memory, from `map()`. It makes no copy where the memory is host-visible, and works on
 * a staged copy elsewhere. A mapping keeps its memory alive, even past its buffer's disposal.
 */
export interface Mapping extends Disposable {
  /** The mapped bytes, which are valid until `unmap()`. They may be shared memory. */
  readonly bytes: Uint8Array;
  /** Makes what was written visible to later commands. Calling it again is harmless. */
  unmap(): void;
}

/** How to map memory that the host cannot address. */
export interface Staging {
  readonly byteLength: number;
  read(queue: DeviceQueue, into: Uint8Array): Promise<unknown>;
  write(queue: DeviceQueue, data: Uint8Array): void;
}

const ACCESS_MODES: Record<MapMode, AccessMode> = { read: "read", write: "overwrite", "read-write": "update" };

export function checkMapMode(mode: unknown): MapMode {
  return checkChoice(mode, Object.keys(ACCESS_MODES) as MapMode[], "mode");
}

/** Throws at once for a bad argument. */
export function mapView(view: View, name: string, mode: MapMode, staging: Staging): Promise<Mapping> {
  const { allocation } = checkLive(view, name);
  const { context } = allocation;
  checkMapMode(mode);
  recording.current?.refuse("a map");
  allocation.admit(view);
  allocation.bind();
  const staged = isHostVisible(view) && view.byteLength > 0 ? undefined : hostBytes(staging.byteLength);
  // The caller gets a failure from this promise, so it goes in no stream's log.
  const ready = context.withPrivateQueue({ failure: undefined }, (queue) => {
    if (staged !== undefined) return mode === "write" ? undefined : staging.read(queue, staged);
    return queue.complete({
      kind: "host",
      label: "map",
      accesses: [{ range: view, mode: ACCESS_MODES[mode] }],
      run() {},
    });
  });

  const range: ByteRange = { byteOffset: view.byteOffset, byteLength: view.byteLength };
  allocation.addMapping(range);
  const end = (written: Uint8Array | undefined): void => {
    if (!allocation.removeMapping(range)) return;
    try {
      if (written !== undefined && context.isOpen)
        unrecorded(() => context.withPrivateQueue(context.log, (queue) => staging.write(queue, written)));
    } finally {
      if (allocation.disposed) allocation.dispose();
    }
  };

  const unmap = (): void => end(mode === "read" ? undefined : staged);
  return Promise.resolve(ready)
    .then(() => {
      context.checkOpen();
      return { bytes: staged ?? (hostViewOf(view) as Uint8Array), unmap, [Symbol.dispose]: unmap };
    })
    .catch((error) => {
      end(undefined);
      throw error;
    });
}

/** As `mapView`, for the bytes of a buffer. */
export function mapBytes(view: View, name: string, mode: MapMode): Promise<Mapping> {
  return mapView(view, name, mode, {
    byteLength: view.byteLength,
    read: (queue, into) => readBytes(queue, view, into),
    write: (queue, data) => writeBytes(queue, view, data, true),
  });
}
