import { constants } from "node:buffer";
import type { MemoryKind } from "@halyard/core";
import type { AllocationRequest, Block, BufferImpl } from "@halyard/core/plugin";
import { type Id, MEMORY_KINDS } from "../driver/addon.ts";
import type { Context } from "../driver/context.ts";

/** Every allocation of the driver starts on a multiple of this. */
const DRIVER_ALIGNMENT = 256;

/** A range of one of this backend's buffers. */
export type CudaBlock = Block<CudaBuffer>;

/** Device memory, or a caller's memory of any kind. */
export class CudaBuffer implements BufferImpl {
  readonly context: Context;
  readonly id: Id;
  readonly kind: MemoryKind;
  /** The bytes that were skipped to align it. The addon counts offsets from before them. */
  readonly start: number;
  /** The address of its first byte. */
  readonly native: bigint;

  constructor(context: Context, id: Id, alignment = 1) {
    const address = context.addon.handleOf(id);
    this.context = context;
    this.id = id;
    this.kind = MEMORY_KINDS[context.addon.kindOf(id)] as MemoryKind;
    this.start = Number(BigInt.asUintN(64, -address) % BigInt(alignment));
    this.native = address + BigInt(this.start);
  }

  free(): void {
    this.context.addon.destroy(this.id);
  }
}

/** Pinned or managed memory of our own, which maps with no copy. */
export class HostVisibleBuffer extends CudaBuffer {
  static readonly #viewed = new WeakMap<ArrayBufferLike, Block<HostVisibleBuffer>>();

  readonly #byteLength: number;
  readonly #views: { buffer: ArrayBuffer; byteOffset: number }[] = [];
  /** Core's, and one for each transfer that was given a view, since core sees only bytes there. */
  #holds = 1;

  constructor(context: Context, id: Id, request: AllocationRequest) {
    super(context, id, request.alignment);
    this.#byteLength = request.byteLength;
  }

  /** The pinned memory that `bytes` is a view of, if it is one, kept until `free` is called once more. */
  static holdPinned(bytes: Uint8Array): Block<HostVisibleBuffer> | undefined {
    const view = HostVisibleBuffer.#viewed.get(bytes.buffer);
    if (view?.handle.kind !== "pinned" || bytes.byteLength === 0) return undefined;
    view.handle.#holds++;
    return { handle: view.handle, byteOffset: view.byteOffset + bytes.byteOffset, byteLength: bytes.byteLength };
  }

  hostView(byteOffset: number, byteLength: number): Uint8Array {
    const end = byteOffset + byteLength;
    const view =
      this.#views.find((old) => old.byteOffset <= byteOffset && end <= old.byteOffset + old.buffer.byteLength) ??
      // One view serves the whole buffer, unless that is longer than Node allows.
      this.#addView(this.#byteLength <= constants.MAX_LENGTH ? 0 : byteOffset);
    return new Uint8Array(view.buffer, byteOffset - view.byteOffset, byteLength);
  }

  override free(): void {
    if (--this.#holds === 0) super.free();
  }

  #addView(byteOffset: number) {
    const byteLength = Math.min(this.#byteLength - byteOffset, constants.MAX_LENGTH);
    const view = { buffer: this.context.addon.view(this.id, this.start + byteOffset, byteLength), byteOffset };
    HostVisibleBuffer.#viewed.set(view.buffer, { handle: this, byteOffset, byteLength });
    this.#views.push(view);
    return view;
  }
}

/** New memory from the driver. */
export function allocate(context: Context, request: AllocationRequest): CudaBuffer {
  const { byteLength, alignment, memory } = request;
  const padded = byteLength + Math.max(0, alignment - DRIVER_ALIGNMENT);
  const id = context.attempt(`allocating ${byteLength} bytes of ${memory} memory`, () =>
    context.addon.allocate(context.id, MEMORY_KINDS.indexOf(memory), padded),
  );
  return memory === "device" ? new CudaBuffer(context, id, alignment) : new HostVisibleBuffer(context, id, request);
}

/** Where a block starts, as the addon counts. */
export function offsetOf(block: CudaBlock): number {
  return block.handle.start + block.byteOffset;
}

/** The device pointer to a block's first byte. */
export function addressOf(block: CudaBlock): bigint {
  return block.handle.native + BigInt(block.byteOffset);
}

/** `byteLength` bytes of a block, from `byteOffset`. */
export function part(block: CudaBlock, byteOffset: number, byteLength: number): CudaBlock {
  return { handle: block.handle, byteOffset: block.byteOffset + byteOffset, byteLength };
}
