import { RangeAllocator, type Span } from "@halyard/bytes";
import { HalyardError } from "@halyard/core";
import { compileBulkOperation } from "../compiler/compile.ts";
import { MAX_PAGES } from "../compiler/wasm-kernel.ts";
import type { Host } from "../host/host.ts";
import type { Run } from "../routines/code.ts";
import { type BulkModules, type BulkOperations, bulkOperations } from "./bulk.ts";
import { reportGarbage } from "./garbage.ts";
import { HEAP_BYTES, HEAP_START, OVERREAD_BYTES, PAGE_BYTES, RELAY, RELAY_BYTES } from "./layout.ts";
import { MemoryView } from "./memory-view.ts";

/** Every allocation starts on a cache line, so that threads that write two of them never share one. */
const CACHE_LINE_BYTES = 64;
/** Up to this length, even the slow path of `set` is quicker than setting up a better one. */
const SHORT_COPY_BYTES = 256;
/** On shared memory, `set` moves whole words only between arrays that are equally far from a word's start. */
const WORD_BYTES = 8;

/** 64 MiB. */
const FEWEST_PAGES = 2 ** 10;

/** The most pages that the host allows, halving from 4 GiB. iOS refuses a shared memory whose maximum it cannot commit. */
function createMemory(shared: boolean): { wasm: WebAssembly.Memory; maxPages: number } {
  for (let maxPages = MAX_PAGES; ; maxPages /= 2) {
    try {
      return {
        wasm: new WebAssembly.Memory({ initial: HEAP_START / PAGE_BYTES, maximum: maxPages, shared }),
        maxPages,
      };
    } catch (cause) {
      if (maxPages > FEWEST_PAGES) continue;
      const message = "a cpu device reserves about 10 GiB of address space; close others, or raise `ulimit -v`";
      throw new HalyardError("OUT_OF_MEMORY", message, { cause });
    }
  }
}

function closed(): never {
  throw new HalyardError("DISPOSED", "the cpu device is closed");
}

/** A device's memory, as the thread that opened the device has it: it alone allocates, grows and talks to the host. */
export class DeviceMemory extends MemoryView {
  readonly shared: boolean;
  /** What allocations can have in all. */
  readonly heapBytes: number;
  readonly bulkModules: BulkModules;
  /** The routines that are ready to run on this thread. Each holds an instance, and so the memory. */
  readonly runners = new Set<{ run: Run }>();
  /** Called after the memory has grown. */
  onGrowth: (() => void) | undefined;
  readonly #heap = new RangeAllocator(CACHE_LINE_BYTES);
  readonly #maxPages: number;
  #bulk: BulkOperations;
  readonly #copyBytes: Host["copyBytes"];

  constructor(host: Host) {
    const shared = host.canShareMemory();
    const { wasm, maxPages } = createMemory(shared);
    super(wasm);
    this.shared = shared;
    this.heapBytes = HEAP_BYTES - (MAX_PAGES - maxPages) * PAGE_BYTES;
    this.#maxPages = maxPages;
    this.#heap.free({ start: HEAP_START, end: HEAP_START + this.heapBytes });
    this.bulkModules = {
      copy: new WebAssembly.Module(compileBulkOperation("memory.copy", { shared })),
      fill: new WebAssembly.Module(compileBulkOperation("memory.fill", { shared })),
    };
    this.#bulk = bulkOperations(this.bulkModules, this);
    this.#copyBytes = host.copyBytes;
  }

  /** Throws OUT_OF_MEMORY. */
  allocate(byteLength: number, alignment = 1): Span {
    const span = this.#heap.allocate(byteLength, alignment);
    if (span === undefined) {
      throw new HalyardError(
        "OUT_OF_MEMORY",
        `${byteLength} bytes on a multiple of ${alignment} do not fit: a cpu device has ${this.heapBytes} bytes, ` +
          `and its longest free range has ${this.#heap.largestHoleBytes}`,
      );
    }
    try {
      this.#cover(span.end + OVERREAD_BYTES);
    } catch (cause) {
      this.#heap.free(span);
      throw new HalyardError("OUT_OF_MEMORY", `the system refused the memory for ${byteLength} more bytes`, { cause });
    }
    return span;
  }

  /** Whether the heap has a range of this length. */
  hasRoomFor(byteLength: number): boolean {
    return byteLength <= this.#heap.largestHoleBytes;
  }

  free(span: Span): void {
    this.#heap.free(span);
  }

  /** Takes away the instance of a routine that will not run again. */
  drop(runner: { run: Run }): void {
    runner.run = closed;
    this.runners.delete(runner);
  }

  /** Lets go of the memory, so that it can be collected while a closed device or its tensors are still referenced. */
  release(): void {
    reportGarbage(this.wasm);
    for (const runner of this.runners) this.drop(runner);
    this.#bulk = { copy: closed, fill: closed };
    this.wasm = undefined as never;
    this.buffer = new ArrayBuffer(0);
    this.data = new DataView(this.buffer);
  }

  /** Copies between arrays of one length, each inside this memory or not. */
  copyBytes(source: Uint8Array, destination: Uint8Array): void {
    if (source.length <= SHORT_COPY_BYTES || source.buffer === destination.buffer) destination.set(source);
    else if (this.#copyBytes) this.#copyBytes(source, destination);
    else if (this.shared && (source.byteOffset - destination.byteOffset) % WORD_BYTES) this.#relay(source, destination);
    else destination.set(source);
  }

  /** Shifts the bytes with `memory.copy`, a cached piece at a time, so that each `set` is between aligned arrays. */
  #relay(source: Uint8Array, destination: Uint8Array): void {
    const pieceBytes = RELAY_BYTES - WORD_BYTES;
    const entry = RELAY + (source.byteOffset % WORD_BYTES);
    const exit = RELAY + (destination.byteOffset % WORD_BYTES);
    for (let offset = 0; offset < source.length; offset += pieceBytes) {
      const piece = source.subarray(offset, offset + pieceBytes);
      let from = piece.byteOffset;
      if (source.buffer !== this.buffer) {
        from = entry;
        this.bytes(entry, piece.length).set(piece);
      }
      if (destination.buffer === this.buffer) {
        this.#bulk.copy(destination.byteOffset + offset, from, piece.length);
      } else {
        this.#bulk.copy(exit, from, piece.length);
        destination.set(this.bytes(exit, piece.length), offset);
      }
    }
  }

  #cover(end: number): void {
    const pages = this.buffer.byteLength / PAGE_BYTES;
    const missing = Math.ceil(end / PAGE_BYTES) - pages;
    if (missing <= 0) return;
    // Growth interrupts every worker, and pages cost nothing until they are touched, so it takes a quarter more.
    this.grow(Math.min(Math.max(missing, pages >> 2), this.#maxPages - pages));
    this.onGrowth?.();
  }
}
