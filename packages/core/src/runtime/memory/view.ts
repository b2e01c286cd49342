import { HalyardError } from "../../base/error.ts";
import { type ByteRange, rangesOverlap } from "../../base/ranges.ts";
import type { Block, ImageImpl } from "../../contract/memory.ts";
import type { Allocation } from "./allocation.ts";
import type { Lease } from "./lease.ts";

/** A range of an allocation: what a buffer, tensor or image stands for. */
export interface View extends ByteRange {
  readonly allocation: Allocation;
  /** None for core's own staging buffers, which it disposes itself. */
  readonly lease: Lease | undefined;
}

export function wholeView(allocation: Allocation, lease?: Lease): View {
  return { allocation, byteOffset: 0, byteLength: allocation.byteLength, lease };
}

export function subView(view: View, byteOffset: number, byteLength: number, lease = view.lease): View {
  return { allocation: view.allocation, byteOffset: view.byteOffset + byteOffset, byteLength, lease };
}

/** Throws unless the view may still be used. */
export function checkLive(view: View, name: string): View {
  const ending = view.lease?.ending;
  if (ending !== undefined) throw new HalyardError("DISPOSED", `${name} ${ending}`);
  view.allocation.context.checkOpen();
  return view;
}

/** The view in the backend's terms. It is final only once the allocation is bound, as by issuing a command on it. */
export function blockOf({ allocation, byteOffset, byteLength }: View): Block {
  const { block } = allocation.storage;
  return { handle: block.handle, byteOffset: block.byteOffset + byteOffset, byteLength };
}

/** The object behind a native image's view. As with `blockOf`, it is final only once the allocation is bound. */
export function nativeImageOf({ allocation }: View): ImageImpl {
  return allocation.storage.block.handle as ImageImpl;
}

export function viewsOverlap(a: View, b: View): boolean {
  return a.allocation === b.allocation && rangesOverlap(a, b);
}

/** Whether typed data of `elementBytes` may start at the view's first byte. */
export function isAligned(view: View, elementBytes: number): boolean {
  return (view.allocation.storage.block.byteOffset + view.byteOffset) % elementBytes === 0;
}

export function isHostVisible(view: View): boolean {
  return view.allocation.storage.block.handle.hostView !== undefined;
}

/** The view's own bytes, where the host can address them. */
export function hostViewOf(view: View): Uint8Array | undefined {
  const { handle, byteOffset, byteLength } = blockOf(view);
  return handle.hostView?.(byteOffset, byteLength);
}
