import { HalyardError } from "@halyard/core";
import { inErrorScopes, type PendingError } from "../error-scopes.ts";

/**
 * WebGPU may refuse any allocation, but a device with no room for less than this can run nothing else either. So only
 * larger ones are worth a submission apart from other commands.
 */
const MIN_ISOLATED_BYTES = 1 << 20;

let serialNumber = 0;

/**
 * A buffer or a texture that may turn out to be invalid. One invalid object voids a whole WebGPU submission, and
 * WebGPU reports that only later. So that it fails no unrelated command, the queue batches commands only where their
 * resources are in the same fault domains.
 */
export interface Resource<T = unknown> {
  readonly native: T;
  /** Resources with one name here may fail each other's commands. Undefined where it is taken to be valid. */
  readonly faultDomain: string | undefined;
  /** Called for each command that uses it. Gives the error of its creation, while WebGPU has yet to report on that. */
  use(): PendingError | undefined;
  /** Called when a command that used it has succeeded. */
  markValid?(): void;
  destroy(): void;
}

/** Memory that Halyard creates. Core caches blocks, so one that WebGPU refused can be handed out again: each use then retries. */
export class OwnedResource<T extends GPUBuffer | GPUTexture> implements Resource<T> {
  native: T;
  faultDomain: string | undefined;
  readonly #device: GPUDevice;
  readonly #byteLength: number;
  readonly #create: () => T;
  #creationError: PendingError | undefined;
  #refused = false;

  constructor(device: GPUDevice, byteLength: number, create: () => T) {
    this.#device = device;
    this.#byteLength = byteLength;
    this.#create = create;
    this.native = this.#request();
  }

  use(): PendingError | undefined {
    if (this.#refused) this.native = this.#request();
    return this.#creationError;
  }

  destroy(): void {
    this.native.destroy();
  }

  #request(): T {
    const { result, error: reported } = inErrorScopes(this.#device, this.#create);
    this.#refused = false;
    this.faultDomain = this.#byteLength >= MIN_ISOLATED_BYTES ? `new ${serialNumber++}` : undefined;
    this.#creationError = reported.then((error) => {
      this.#refused = error !== undefined;
      this.#creationError = this.faultDomain = undefined;
      if (error === undefined) return undefined;
      const message = `an allocation of ${this.#byteLength} bytes was refused; free some memory or call device.trim()`;
      return new HalyardError("OUT_OF_MEMORY", `${message}. ${error.message}`, { cause: error.cause });
    });
    return result;
  }
}

/**
 * The caller's memory. It may belong to another device, so it has a fault domain of its own until a command on it has
 * succeeded. The caller can still destroy it after that, so it then shares one with the other borrowed resources.
 */
export class BorrowedResource<T> implements Resource<T> {
  readonly native: T;
  faultDomain = `borrowed ${serialNumber++}`;

  constructor(native: T) {
    this.native = native;
  }

  use(): undefined {}

  markValid(): void {
    this.faultDomain = "borrowed";
  }

  destroy(): void {}
}
