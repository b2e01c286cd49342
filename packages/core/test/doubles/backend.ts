// A test double of a backend, in host memory. It proves nothing about hardware. Its streams really run out of step
// with each other, and it records every breach of the contract, so that a fault in core shows.

import { HalyardError, openDevice } from "@halyard/core";
import { DTYPES, interpret, PIXEL_LAYOUTS, registerPlatform } from "@halyard/core/plugin";

const DEFAULTS = {
  /** Milliseconds are never waited: a number of event-loop turns before each command. Undefined runs it at once. */
  delay: (() => 1) as (() => number) | undefined,
  /** Whether commands return promises, or nothing. */
  promises: false,
  hostVisible: false,
  deviceWaits: true,
  peers: false,
  nativeImages: false,
  asyncCompile: false,
  /** Whether it makes graphs of its own. */
  graphs: false,
  kernelDTypes: DTYPES,
  memoryKinds: ["device"],
  limits: {},
  /** Called with each method's name before it does anything. It may throw. */
  onCall: (_method: string) => {},
  /** Called with each command's name as it runs. It may throw, if commands return promises. */
  onRun: (_method: string) => {},
};

export type DoubleOptions = Partial<typeof DEFAULTS>;

const turn = () => new Promise((resolve) => setImmediate(resolve));

/** One open device of the double. */
export class DoubleDevice {
  /** How often each method was called. */
  calls: Record<string, number> = {};
  /** What core has not let go yet. */
  live = new Set();
  breaches: string[] = [];
  lost = false;
  whenLost = new Promise((resolve) => {
    this.announceLoss = resolve;
  });

  constructor(options, onLost) {
    this.options = options;
    this.onLost = onLost;
    this.description = describe(options);
    this.native = this;
    if (options.kernelDTypes.length === 0) this.compile = undefined;
    if (!options.graphs) this.createGraph = undefined;
    if (!options.nativeImages) this.createImage = undefined;
  }

  /** From now on nothing finishes. */
  lose() {
    this.lost = true;
    this.announceLoss();
    this.onLost(new HalyardError("DEVICE_LOST", "the test double was told to lose its device"));
  }

  note(method) {
    this.calls[method] = (this.calls[method] ?? 0) + 1;
    this.options.onCall(method);
  }

  expect(condition, breach) {
    if (!condition) this.breaches.push(breach);
  }

  /** Gives the object a method that lets it go, once. */
  track(object, method) {
    this.live.add(object);
    object[method] = () => this.expect(this.live.delete(object), `${method} was called twice`);
    return object;
  }

  buffer(bytes, hostVisible) {
    const hostView = hostVisible ? (start, length) => bytes.subarray(start, start + length) : undefined;
    return this.track({ native: bytes, device: this, hostView }, "free");
  }

  allocate({ byteLength, memory }) {
    this.note("allocate");
    this.expect(byteLength > 0, "an empty allocation");
    return this.buffer(new Uint8Array(byteLength).fill(0xcd), this.options.hostVisible || memory !== "device");
  }

  wrapBuffer(native, { byteLength }) {
    if (!ArrayBuffer.isView(native) || byteLength > native.byteLength)
      throw new Error("that is no typed array of that size");
    const bytes = new Uint8Array(native.buffer, native.byteOffset, byteLength ?? native.byteLength);
    return { handle: this.buffer(bytes, this.options.hostVisible), byteOffset: 0, byteLength: bytes.length };
  }

  createImage(description) {
    this.note("createImage");
    const { width, height, format } = description;
    const rowPitch = width * PIXEL_LAYOUTS[format].bytes;
    const bytes = new Uint8Array(rowPitch * height).fill(0xcd);
    return this.track({ native: bytes, device: this, description, bytes, width, rowPitch }, "free");
  }

  createStream() {
    this.note("createStream");
    return this.track(new DoubleStream(this), "dispose");
  }

  compile(program) {
    this.note("compile");
    const made = () => this.track({ program, native: program }, "dispose");
    return this.options.asyncCompile ? turn().then(made) : made();
  }

  createGraph(commands) {
    this.note("createGraph");
    const graph = this.track({ replay: (stream) => stream.replay(graph, commands) }, "dispose");
    return graph;
  }

  isPeer() {
    return this.options.peers;
  }

  close() {
    this.expect(this.live.size === 0, `${this.live.size} objects were not let go before close`);
    this.note("close");
  }
}

class DoubleStream {
  #device;
  #tail = Promise.resolve();

  constructor(device) {
    this.#device = device;
    this.idle = device.options.delay === undefined;
    if (!device.options.deviceWaits || this.idle) this.waitFor = undefined;
  }

  #then(step) {
    const done = this.#tail.then(async () => {
      for (let turns = this.#device.options.delay(); turns > 0; turns--) await turn();
      if (this.#device.lost) await new Promise(() => {});
      return step();
    });
    this.#tail = done.catch(() => {});
    return done;
  }

  #command(method, step) {
    const device = this.#device;
    device.note(method);
    device.expect(device.live.has(this), `${method} on a disposed stream`);
    const run = () => {
      device.options.onRun(method);
      step();
    };
    if (this.idle) return run();
    const done = this.#then(run);
    if (device.options.promises) return done;
    done.catch((error) => device.breaches.push(`${method} failed: ${error.message}`));
  }

  #use(handle) {
    this.#device.expect(handle.device.live.has(handle) || handle.device.lost, "a use after free");
    this.#device.expect(handle.device === this.#device || this.#device.options.peers, "another device's memory");
    return handle;
  }

  #bytes({ handle, byteOffset, byteLength }, mayBeEmpty = false) {
    const inRange = byteOffset + byteLength <= this.#use(handle).native.length;
    this.#device.expect(inRange && (mayBeEmpty || byteLength > 0), "an empty block, or one out of range");
    return handle.native.subarray(byteOffset, byteOffset + byteLength);
  }

  write(destination, data, { stable }) {
    const kept = stable ? data : data.slice();
    return this.#command("write", () => this.#bytes(destination).set(kept));
  }

  read(source, into) {
    return this.#command("read", () => into.set(this.#bytes(source)));
  }

  replay(graph, commands) {
    return this.#command("replay", () => {
      this.#device.expect(this.#device.live.has(graph), "a replay of a disposed graph");
      for (const { kind, source, destination, pattern, kernel, launch } of commands) {
        if (kind === "copy") this.#copy(source, destination);
        else if (kind === "fill") this.#fill(destination, pattern);
        else this.#launch(kernel, launch);
      }
    });
  }

  #copy(source, destination) {
    this.#bytes(destination).set(this.#bytes(source));
  }

  #fill(destination, pattern) {
    const bytes = this.#bytes(destination);
    for (let index = 0; index < bytes.length; index++) bytes[index] = pattern[index % pattern.length];
  }

  #launch(kernel, { grid, arrays, images, scalars }) {
    this.#device.expect(this.#device.live.has(kernel), "a launch of a disposed kernel");
    const bytes = arrays.map((block) => this.#bytes(block, true));
    interpret(kernel.program, { grid, scalars, arrays: bytes, images: images.map((image) => this.#use(image)) });
  }

  copy(source, destination) {
    const apart = Math.abs(source.byteOffset - destination.byteOffset) >= source.byteLength;
    this.#device.expect(source.handle !== destination.handle || apart, "an overlapping copy");
    return this.#command("copy", () => this.#copy(source, destination));
  }

  fill(destination, pattern) {
    this.#device.expect(destination.byteOffset % pattern.length === 0, "a misaligned fill");
    return this.#command("fill", () => this.#fill(destination, pattern));
  }

  launch(kernel, launch) {
    const { maxKernelArgumentBytes } = this.#device.description.limits;
    this.#device.expect(
      launch.arrays.every(({ byteLength }) => byteLength <= maxKernelArgumentBytes),
      "an array past the limit",
    );
    return this.#command("launch", () => this.#launch(kernel, launch));
  }

  copyImage(source, destination, { width, height }) {
    const pixelBytes = PIXEL_LAYOUTS[(source.image ?? destination.image).description.format].bytes;
    const row = ({ image, x, y, block, rowPitch }, index) => {
      const start = image ? (y + index) * image.rowPitch + x * pixelBytes : index * rowPitch;
      return (image ? this.#use(image).bytes : this.#bytes(block)).subarray(start, start + width * pixelBytes);
    };
    return this.#command("copyImage", () => {
      for (let index = 0; index < height; index++) row(destination, index).set(row(source, index));
    });
  }

  record() {
    const device = this.#device;
    device.note("record");
    const done = this.idle ? Promise.resolve() : this.#then(() => {});
    let asked = false;
    const completed = () => {
      device.expect(!asked && device.live.has(event), "completed was called twice, or after dispose");
      asked = true;
      device.note("completed");
      return done;
    };
    const event = device.track({ native: done, done, completed, device }, "dispose");
    return event;
  }

  waitFor({ done, device }) {
    this.#device.note("waitFor");
    this.#then(() => Promise.race([done, device.whenLost]));
  }
}

function describe({ kernelDTypes, memoryKinds, limits }) {
  return {
    description: "a test double",
    kind: "software-gpu",
    memoryKinds,
    kernelDTypes,
    limits: {
      maxBufferBytes: 2 ** 30,
      maxKernelArgumentBytes: 2 ** 27,
      maxKernelArrays: 8,
      maxImageSide: 4096,
      ...limits,
    },
  };
}

/** A platform of the double, not yet registered. `device.native` is its DoubleDevice. */
export function doublePlatform(name: string, given: DoubleOptions = {}) {
  const options = { ...DEFAULTS, ...given };
  return {
    name,
    contractVersion: 1,
    listDevices: async () => [describe(options)],
    openDevice: async ({ onLost }) => new DoubleDevice(options, onLost),
  };
}

let registered = 0;

/** Registers a platform of the double under a new name, and gives that. */
export function registerDouble(options?: DoubleOptions): string {
  const name = `double-${++registered}`;
  registerPlatform(doublePlatform(name, options));
  return name;
}

export function openDouble(options?: DoubleOptions, deviceOptions?) {
  return openDevice(registerDouble(options), deviceOptions);
}
