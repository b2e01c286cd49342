import type { ImageDescription } from "../base/image-format.ts";

/** Where memory lives: on the device, page-locked on the host, or migrating between the two. */
export type MemoryKind = "device" | "pinned" | "managed";

/** What core asks of `DeviceImpl.allocate`. */
export interface AllocationRequest {
  /** At least 1, and at most `limits.maxBufferBytes`. */
  readonly byteLength: number;
  /** A power of two. The first byte's address is a multiple of it; a platform without addresses ignores it. */
  readonly alignment: number;
  /** One of the device's `memoryKinds`. */
  readonly memory: MemoryKind;
}

/** One allocation of a backend. Core caches, splits and shares it, and keeps track of who uses it. */
export interface BufferImpl {
  /** What users get as `buffer.native.handle`. */
  readonly native: unknown;
  /**
   * Present only on memory that the host can address, which then maps with no copy. Core touches the view only
   * while no command uses that range. It stays valid until `free`; after that, using it must not crash the process.
   */
  hostView?(byteOffset: number, byteLength: number): Uint8Array;
  /** Called once, after the last command that uses it has finished or the device was lost. Never throws. */
  free(): void;
}

/**
 * A range of bytes in one allocation. Allocators hand out blocks, and commands are given the exact ranges that they
 * work on. A backend names its own buffer class as `B`.
 */
export interface Block<B extends BufferImpl = BufferImpl> {
  /** The backend's buffer that holds it. */
  readonly handle: B;
  /** Where it starts in that buffer. */
  readonly byteOffset: number;
  /** Its size. */
  readonly byteLength: number;
}

/** A source of blocks. Allocators stack: each takes its memory from an upstream one, and the last from the backend. */
export interface Allocator {
  /** Identifies it to people, as in messages. */
  readonly name: string;
  /**
   * A block of at least `byteLength` bytes (1 or more), on a multiple of `alignment` (a power of two).
   * Throws OUT_OF_MEMORY.
   */
  allocate(byteLength: number, alignment: number): Block;
  /** Takes back the very object that `allocate` gave, only after the block's last use has finished. Never throws. */
  deallocate(block: Block): void;
  /** Whether `block` came from this allocator's `allocate`, and has not come back. */
  owns(block: Block): boolean;
  /** Hands idle memory upstream, then trims the upstream. */
  trim(): void;
}

/** A texture or image object of the platform. */
export interface ImageImpl {
  /** What users get as `image.native`. */
  readonly native: unknown;
  readonly description: Readonly<ImageDescription>;
  /** As `BufferImpl.free`. */
  free(): void;
}
