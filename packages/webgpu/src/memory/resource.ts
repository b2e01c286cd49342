import { HalyardError } from "@halyard/core";
import { inErrorScopes, type Verdict } from "../error-scopes.ts";

/** A smaller allocation fails only when nothing works any more, and is not worth a submission of its own. */
const RISKY_BYTES = 1 << 20;

let serialNumber = 0;

/**
 * A buffer or a texture, with what is known of its health. One invalid object voids a whole WebGPU submission, and
 * the news comes later, so the queue batches only commands that run the same risks.
 */
export interface Resource<T = unknown> {
  readonly native: T;
  /** Names what may be wrong with it; undefined where nothing is expected to be. */
  readonly risk: string | undefined;
  /** Called for each command that uses it. Gives the verdict on its creation while that is open. */
  use(): Verdict | undefined;
  /** Called when a command that ran its risk has succeeded. */
  trust?(): void;
  destroy(): void;
}

/** Memory that Halyard creates. If WebGPU refuses it, the next use asks again, since core may have cached it. */
export class OwnedResource<T extends GPUBuffer | GPUTexture> implements Resource<T> {
  native: T;
  risk: string | undefined;
  readonly #device: GPUDevice;
  readonly #byteLength: number;
  readonly #create: () => T;
  #verdict: Verdict | undefined;
  #refused = false;

  constructor(device: GPUDevice, byteLength: number, create: () => T) {
    this.#device = device;
    this.#byteLength = byteLength;
    this.#create = create;
    this.native = this.#request();
  }

  use(): Verdict | undefined {
    if (this.#refused) this.native = this.#request();
    return this.#verdict;
  }

  destroy(): void {
    this.native.destroy();
  }

  #request(): T {
    const { result, verdict } = inErrorScopes(this.#device, this.#create);
    this.#refused = false;
    this.risk = this.#byteLength >= RISKY_BYTES ? `new ${serialNumber++}` : undefined;
    this.#verdict = verdict.then((error) => {
      this.#refused = error !== undefined;
      this.#verdict = this.risk = undefined;
      if (error === undefined) return undefined;
      const message = `an allocation of ${this.#byteLength} bytes was refused; free some memory or call device.trim()`;
      return new HalyardError("OUT_OF_MEMORY", `${message}. ${error.message}`, { cause: error.cause });
    });
    return result;
  }
}

/** The caller's memory. Until it has been used it may be another device's, and it can be destroyed at any time. */
export class BorrowedResource<T> implements Resource<T> {
  readonly native: T;
  risk = `borrowed ${serialNumber++}`;

  constructor(native: T) {
    this.native = native;
  }

  use(): undefined {}

  trust(): void {
    this.risk = "borrowed";
  }

  destroy(): void {}
}
