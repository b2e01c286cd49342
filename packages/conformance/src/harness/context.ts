import type { Device, DeviceBuffer, DeviceOptions, Stream } from "@halyard/core";
import type { Random } from "./random.ts";

/** Thrown to end a case that cannot run here. */
export class Skip extends Error {}

/** Where a case gets more devices. */
export interface DeviceSource {
  second(): Promise<Device>;
  open(options: DeviceOptions | undefined): Promise<Device>;
}

/**
 * What a case works with. All that it makes through these methods is let go when it ends, however it ends.
 * `device` and `second()` serve one case after another, so a case that leaves memory or a failure on them fails.
 */
export class CaseContext {
  readonly device: Device;
  /** Seeded by the run's seed and the case's name, so a case does the same alone as among the others. */
  readonly random: Random;
  readonly #source: DeviceSource;
  readonly #holds: (() => void)[] = [];
  readonly #owned: Disposable[] = [];
  readonly #opened: Device[] = [];

  constructor(device: Device, source: DeviceSource, random: Random) {
    this.device = device;
    this.#source = source;
    this.random = random;
  }

  /** The other end of cross-device cases. It may be of another platform, with other capabilities. */
  second(): Promise<Device> {
    return this.#source.second();
  }

  /** The device under test, opened anew for this case alone. */
  async open(options?: DeviceOptions): Promise<Device> {
    const device = await this.#source.open(options);
    this.#opened.push(device);
    return device;
  }

  own<T extends Disposable>(resource: T): T {
    this.#owned.push(resource);
    return resource;
  }

  /** A buffer of that length, or with those contents. */
  buffer(contents: number | ArrayBufferView, device = this.device): DeviceBuffer {
    if (typeof contents === "number") return this.own(device.allocate(contents));
    const buffer = this.own(device.allocate(contents.byteLength));
    device.stream.write(buffer, contents);
    return buffer;
  }

  stream(device = this.device): Stream {
    return this.own(device.createStream());
  }

  /** Holds up the stream's later work with a host task, until the result is called. */
  hold(stream: Stream): () => void {
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#holds.push(release);
    stream.enqueue(() => released);
    return release;
  }

  /** For what no capability says, such as a limit too low for the case. */
  skip(reason: string): never {
    throw new Skip(reason);
  }

  /** The runner calls this once the case is over. */
  async finish(): Promise<void> {
    for (const release of this.#holds.splice(0)) release();
    for (const resource of this.#owned.splice(0).reverse()) resource[Symbol.dispose]();
    await Promise.all(this.#opened.splice(0).map((device) => device.close()));
  }
}
