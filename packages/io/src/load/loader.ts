// Moves tensors from readers to a device, several chunks at a time, and owns them until the load has succeeded.

import { type Device, type DeviceBuffer, dtypeInfo, type Stream, Tensor } from "@halyard/core";
import { invalid } from "../errors.ts";
import type { Layout } from "../layout.ts";
import { isInstance } from "../realms.ts";
import type { Reader } from "../source/reader.ts";

/** Where to load, and how to follow or stop the load. */
export interface LoadOptions {
  /** The device to load the tensors onto. */
  device: Device;
  /** Called before the first chunk and after each. It counts the bytes that hold the chosen tensors. */
  onProgress?: (loadedBytes: number, totalBytes: number) => void;
  /** Aborting rejects the load with the signal's reason, and frees what it had loaded. */
  signal?: AbortSignal;
}

/** A loaded file. It owns its tensors: disposing it disposes them all. */
export interface TensorFile extends Disposable {
  /** The loaded tensors, by name. */
  readonly tensors: ReadonlyMap<string, Tensor>;
  /** The strings that the file stores beside its tensors. */
  readonly metadata: ReadonlyMap<string, string>;
  /** Disposes all of its tensors. */
  dispose(): void;
}

/** A tensor as it lies in a file. */
export interface StoredTensor extends Layout {
  readonly name: string;
  readonly byteOffset: number;
  readonly bigEndian?: boolean;
  readonly columnMajor?: boolean;
}

const CHUNK_BYTES = 8 * 2 ** 20;
const CHUNKS_IN_FLIGHT = 4;

/** Holds one chunk that is in flight. It takes the next chunk when its last has arrived on the device. */
interface Slot {
  arrived?: Promise<void>;
  staging?: Uint8Array;
}

export class Loader {
  readonly #options: LoadOptions;
  readonly #stream: Stream;
  readonly #tensors: Tensor[] = [];
  readonly #slots: Slot[] = Array.from({ length: CHUNKS_IN_FLIGHT }, () => ({}));
  #failure: { readonly error: unknown } | undefined;
  #loadedBytes = 0;
  #totalBytes = 0;

  private constructor(options: LoadOptions) {
    const { device, onProgress, signal } = Object(options) as LoadOptions;
    // Only core can tell an open Device from anything else, and an empty tensor makes it do so at no cost.
    Tensor.empty([0], { device }).dispose();
    if (onProgress !== undefined && typeof onProgress !== "function")
      throw invalid("onProgress", "a function", onProgress);
    if (signal !== undefined && !isInstance(signal, AbortSignal)) throw invalid("signal", "an AbortSignal", signal);
    signal?.throwIfAborted();
    this.#options = options;
    this.#stream = device.createStream();
  }

  /** If `load` fails, every tensor that it has made is freed. */
  static async run<T>(options: LoadOptions, load: (loader: Loader) => Promise<T>): Promise<T> {
    const loader = new Loader(options);
    try {
      const result = await load(loader);
      await loader.#stream.synchronize();
      loader.check();
      return result;
    } catch (error) {
      for (const tensor of loader.#tensors) tensor.dispose();
      await Promise.allSettled([loader.#stream.synchronize()]);
      throw error;
    } finally {
      loader.#stream.dispose();
    }
  }

  /** Throws if the load must stop. */
  check(): void {
    this.#options.signal?.throwIfAborted();
    if (this.#failure !== undefined) throw this.#failure.error;
  }

  begin(totalBytes: number): void {
    this.#totalBytes = totalBytes;
    this.advance(0);
  }

  advance(byteLength: number): void {
    this.#loadedBytes += byteLength;
    this.#options.onProgress?.(this.#loadedBytes, this.#totalBytes);
  }

  /** Reads in the order given. When it settles, no read is pending. */
  async load(reader: Reader, stored: readonly StoredTensor[]): Promise<[name: string, tensor: Tensor][]> {
    const loaded: [string, Tensor][] = [];
    try {
      for (const each of stored) loaded.push([each.name, await this.#loadTensor(reader, each)]);
    } finally {
      await this.#drain();
    }
    this.check();
    return loaded;
  }

  async #loadTensor(reader: Reader, stored: StoredTensor): Promise<Tensor> {
    const { name: label, dtype, shape, byteOffset } = stored;
    // Column-major data is the row-major data of the reversed shape, so it is loaded as that and then transposed.
    const transposed = stored.columnMajor === true && shape.length > 1;
    const options = { device: this.#options.device, dtype, stream: this.#stream, label };
    const tensor = this.#own(Tensor.empty(transposed ? shape.toReversed() : shape, options));
    const { buffer } = tensor;
    const swappedBytes = stored.bigEndian ? dtypeInfo(dtype).bytes : 1;
    for (let start = 0; start < buffer.byteLength; start += CHUNK_BYTES) {
      await this.#send(buffer.subBuffer(start, Math.min(CHUNK_BYTES, buffer.byteLength - start)), async (into) => {
        await reader.read(byteOffset + start, into);
        if (swappedBytes > 1) swapBytes(into, swappedBytes);
      });
    }
    if (!transposed) return tensor;
    await this.#drain();
    const rowMajor = this.#own(Tensor.empty(shape, options));
    rowMajor.copyFrom(tensor.permute(shape.map((_, axis) => -1 - axis)), { stream: this.#stream });
    tensor.dispose();
    return rowMajor;
  }

  /** Returns once the chunk is on its way. Memory that the host can address is filled in place. */
  async #send(chunk: DeviceBuffer, fill: (into: Uint8Array) => Promise<void>): Promise<void> {
    const slot = this.#slots.shift() as Slot;
    this.#slots.push(slot);
    await slot.arrived;
    this.check();
    const mapping = chunk.hostVisible ? await chunk.map("write") : undefined;
    const sent = mapping === undefined ? this.#stage(slot, chunk, fill) : fill(mapping.bytes).finally(mapping.unmap);
    slot.arrived = sent
      .then(() => this.advance(chunk.byteLength))
      .catch((error) => {
        this.#failure ??= { error };
      });
  }

  async #stage(slot: Slot, chunk: DeviceBuffer, fill: (into: Uint8Array) => Promise<void>): Promise<void> {
    if (slot.staging === undefined || slot.staging.length < chunk.byteLength)
      slot.staging = new Uint8Array(chunk.byteLength);
    const bytes = slot.staging.subarray(0, chunk.byteLength);
    await fill(bytes);
    this.#stream.write(chunk, bytes);
    await this.#stream.synchronize();
  }

  async #drain(): Promise<void> {
    for (const { arrived } of this.#slots) await arrived;
  }

  #own(tensor: Tensor): Tensor {
    this.#tensors.push(tensor);
    return tensor;
  }
}

/** Reverses each element: read as big-endian, written as little-endian. The halves of 8 bytes also change places. */
function swapBytes({ buffer, byteOffset, length }: Uint8Array, elementBytes: number): void {
  const view = new DataView(buffer, byteOffset, length);
  for (let at = 0; at < length; at += elementBytes) {
    if (elementBytes === 2) {
      view.setUint16(at, view.getUint16(at), true);
    } else {
      const last = at + elementBytes - 4;
      const word = view.getUint32(at);
      view.setUint32(at, view.getUint32(last), true);
      view.setUint32(last, word, true);
    }
  }
}

export function tensorFile(loaded: readonly [string, Tensor][], metadata: ReadonlyMap<string, string>): TensorFile {
  const dispose = (): void => {
    for (const [, tensor] of loaded) tensor.dispose();
  };
  return { tensors: new Map(loaded), metadata, dispose, [Symbol.dispose]: dispose };
}
