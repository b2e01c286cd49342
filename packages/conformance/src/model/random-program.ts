import { type CommandGraph, type Device, HalyardError, type Stream, Tensor } from "@halyard/core";
import { check, equal, Mismatch, throwsCode } from "../harness/assert.ts";
import { failToWrite, PLANNED_FAILURE, sleep } from "../harness/probes.ts";
import type { Random } from "../harness/random.ts";
import { assign, LOST, ModelledBuffer, type Range } from "./modelled-buffer.ts";
import { copying, copyingThroughTemporary, filling, launching, launchingRanges, type Operation } from "./operations.ts";

export interface ProgramOptions {
  readonly devices: readonly Device[];
  /** How many streams there are over all devices, their own included. */
  readonly streams: number;
  readonly random: Random;
  /** Whether some commands are made to fail in the background. */
  readonly failures: boolean;
}

interface Issuer {
  stream: Stream;
  readonly name: string;
  /** Checks that the latest read which this stream ran, or waited for, has arrived. */
  expectArrival?: () => void;
}

/** The sizes recur, so that blocks are reused all the time. */
const BUFFER_SIZES = [64, 64, 67, 256, 256, 1001, 1024, 20_000];
const BUFFERS_PER_DEVICE = 5;
const COMMANDS_PER_ROUND = 250;
const MAX_GRAPHS = 6;
const LOG_LENGTH = 24;

function isPlanned(error: unknown): boolean {
  return error instanceof HalyardError && error.code === "EXECUTION_FAILED" && error.message.includes(PLANNED_FAILURE);
}

/** Issues random commands to streams that stall at random, and checks each read against a sequential model. */
export class RandomProgram implements Disposable {
  readonly #options: ProgramOptions;
  readonly #random: Random;
  readonly #issuers: Issuer[];
  readonly #buffers: ModelledBuffer[] = [];
  readonly #graphs: { readonly graph: CommandGraph; readonly operations: readonly Operation[] }[] = [];
  readonly #holds: (() => void)[] = [];
  readonly #checks: Promise<void>[] = [];
  readonly #errors: unknown[] = [];
  #log: string[] = [];
  #issued = 0;

  constructor(options: ProgramOptions) {
    const { devices, streams, random } = options;
    this.#options = options;
    this.#random = random;
    this.#issuers = Array.from({ length: streams }, (_, index) => {
      const device = devices[index % devices.length] as Device;
      return { stream: index < devices.length ? device.stream : device.createStream(), name: `stream ${index}` };
    });
    for (const issuer of this.#issuers.slice(0, devices.length)) {
      for (let count = 0; count < BUFFERS_PER_DEVICE; count++) this.#allocate(issuer);
    }
  }

  /** Throws at the first difference from the model. It may be called again, to go on. */
  async run(commands: number): Promise<void> {
    const weights: [number, (issuer: Issuer) => void | Promise<void>][] = [
      [12, (issuer) => this.#write(issuer, this.#anyRange(issuer))],
      [10, (issuer) => this.#perform(issuer, this.#fill(issuer))],
      [24, (issuer) => this.#perform(issuer, this.#copy(issuer))],
      [12, (issuer) => this.#perform(issuer, this.#launch(issuer))],
      [4, (issuer) => this.#capture(issuer)],
      [10, (issuer) => this.#replay(issuer)],
      [14, (issuer) => this.#read(issuer, this.#anyRange(issuer))],
      [3, (issuer) => this.#transpose(issuer)],
      [8, (issuer) => this.#reallocate(issuer)],
      [4, (issuer) => this.#waitForAnother(issuer)],
      [4, (issuer) => this.#enqueue(issuer)],
      [3, () => this.#random.shuffled(this.#holds)[0]?.()],
      [1, (issuer) => this.#replaceStream(issuer)],
      [1, (issuer) => this.#map(issuer)],
      [2, (issuer) => this.#pause(issuer)],
      [this.#options.failures ? 2 : 0, (issuer) => this.#fail(issuer)],
    ];
    const actions = weights.flatMap(([weight, action]) => Array<typeof action>(weight).fill(action));
    for (let count = 1; count <= commands; count++) {
      const waiting = this.#random.pick(actions)(this.#random.pick(this.#issuers));
      if (waiting !== undefined) await waiting;
      if (count % COMMANDS_PER_ROUND === 0 || count === commands) await this.#checkEverything();
    }
  }

  [Symbol.dispose](): void {
    this.#releaseHolds();
    for (const { graph } of this.#graphs) graph.dispose();
    for (const { buffer } of this.#buffers) buffer.dispose();
    for (const { stream } of this.#issuers.slice(this.#options.devices.length)) stream.dispose();
  }

  #note(issuer: Issuer, command: string): void {
    if (this.#log.length >= 2 * LOG_LENGTH) this.#log = this.#log.slice(LOG_LENGTH);
    this.#log.push(`${++this.#issued}. ${issuer.name}: ${command}`);
  }

  #localBuffer({ stream }: Issuer): ModelledBuffer {
    return this.#random.pick(this.#buffers.filter(({ buffer }) => buffer.device === stream.device));
  }

  /** Often all of `most`, since only whole buffers clear a failure's mark. */
  #length(most: number): number {
    return this.#random.chance(0.35) ? most : this.#random.integer(0, this.#random.pick([9, most]));
  }

  #anyRange(issuer: Issuer): Range {
    const owner = this.#localBuffer(issuer);
    return owner.place(this.#random, this.#length(owner.buffer.byteLength));
  }

  #allocate(issuer: Issuer): void {
    const { stream } = issuer;
    const options = this.#random.chance(0.5) ? { stream } : {};
    const buffer = stream.device.allocate(this.#random.pick(BUFFER_SIZES), options);
    const modelled = new ModelledBuffer(buffer, `buffer${this.#issued}`);
    this.#buffers.push(modelled);
    this.#write(issuer, modelled.range());
  }

  #reallocate(issuer: Issuer): void {
    const old = this.#localBuffer(issuer);
    this.#note(issuer, `dispose ${old.range().name}`);
    this.#buffers.splice(this.#buffers.indexOf(old), 1);
    old.buffer.dispose();
    if (this.#random.chance(0.03)) issuer.stream.device.trim();
    this.#allocate(issuer);
  }

  #write(issuer: Issuer, range: Range): void {
    this.#note(issuer, `write ${range.name}`);
    const data = this.#random.bytes(range.bytes.length);
    issuer.stream.write(range.view, data);
    assign(range, data);
    data.fill(0);
  }

  #fill(issuer: Issuer): Operation {
    const range = this.#anyRange(issuer);
    const sizes = [1, 2, 4, 8].filter((size) => range.bytes.length % size === 0);
    return filling(range, this.#random.bytes(this.#random.pick(sizes)));
  }

  /** Two ranges of one length: one on the stream's device, and one anywhere. */
  #pair(issuer: Issuer, byteLength?: number): [Range, Range] {
    const owners = this.#random.shuffled([this.#localBuffer(issuer), this.#random.pick(this.#buffers)]);
    const length = byteLength ?? this.#length(Math.min(...owners.map(({ buffer }) => buffer.byteLength)));
    return owners.map((owner) => owner.place(this.#random, length)) as [Range, Range];
  }

  #copy(issuer: Issuer): Operation {
    return (this.#random.chance(0.15) ? copyingThroughTemporary : copying)(...this.#pair(issuer));
  }

  #perform(issuer: Issuer, operation: Operation): void {
    this.#note(issuer, operation.text);
    operation.issue(issuer.stream);
    operation.apply();
  }

  #capture(issuer: Issuer): void {
    const makers = [this.#fill, this.#copy, this.#launch];
    const operations = Array.from({ length: this.#random.integer(1, 6) }, () =>
      this.#random.pick(makers).call(this, issuer),
    );
    this.#note(issuer, `capture ${operations.map(({ text }) => text).join("; ")}`);
    const graph = issuer.stream.capture(() => {
      for (const operation of operations) operation.issue(issuer.stream);
    });
    if (this.#graphs.push({ graph, operations }) > MAX_GRAPHS) this.#graphs.shift()?.graph.dispose();
  }

  #replay(issuer: Issuer): void {
    const { stream } = issuer;
    const captured = this.#random.shuffled(this.#graphs).find(({ graph }) => graph.device === stream.device);
    if (captured === undefined) return;
    const { graph, operations } = captured;
    this.#note(issuer, `replay ${operations.map(({ text }) => text).join("; ")}`);
    const isGone = ({ owner, bytes }: Range) => bytes.length > 0 && !this.#buffers.includes(owner);
    if (operations.some(({ ranges }) => ranges.some(isGone))) {
      throwsCode("DISPOSED", () => stream.replay(graph));
      this.#graphs.splice(this.#graphs.indexOf(captured), 1);
      graph.dispose();
      return;
    }
    stream.replay(graph);
    for (const operation of operations) operation.apply();
  }

  #transpose(issuer: Issuer): void {
    const [source, destination] = this.#pair(issuer, 16);
    this.#note(issuer, `transpose ${source.name} to ${destination.name}`);
    const matrix = ({ view }: Range) => Tensor.fromBuffer(view, { dtype: "uint8", shape: [4, 4] });
    matrix(destination).copyFrom(matrix(source).permute([1, 0]), { stream: issuer.stream });
    const transposed = source.bytes.map((_, index) => source.bytes[4 * (index % 4) + (index >> 2)] as number);
    assign(destination, transposed, source);
  }

  #launch(issuer: Issuer): Operation {
    if (issuer.stream.device.info.kernelDTypes.length === 0) return this.#fill(issuer);
    const [first, second] = [this.#localBuffer(issuer), this.#localBuffer(issuer)];
    const points = this.#length(Math.min(first.buffer.byteLength, second.buffer.byteLength, 1024) >> 2);
    const x = first.place(this.#random, 4 * points, 4);
    const y = first === second ? x : second.place(this.#random, 4 * points, 4);
    return points > 0 && this.#random.chance(0.3) ? launchingRanges(x, y) : launching(this.#random.uint32(), x, y);
  }

  #fail(issuer: Issuer): void {
    const range = this.#anyRange(issuer);
    this.#note(issuer, `fail to write ${range.name}`);
    failToWrite(issuer.stream, range.view);
    range.bytes.fill(LOST);
    range.owner.suspect = true;
  }

  #read(issuer: Issuer, range: Range): void {
    this.#note(issuer, `read ${range.name}`);
    const [expected, { suspect }, log] = [range.bytes.slice(), range.owner, this.#log.slice(-LOG_LENGTH)];
    const into = new Uint8Array(expected.length);
    const expectArrival = () => {
      try {
        check(!expected.includes(LOST), "the read is rejected, as it holds what a failed command should have written");
        equal(into, expected, "its byte");
      } catch (error) {
        this.#errors.push(
          new Mismatch(`in the last of these commands, ${(error as Error).message}\n${log.join("\n")}`),
        );
      }
    };
    const onRejected = (error: unknown) => {
      if (!suspect || !isPlanned(error)) this.#errors.push(error);
    };
    this.#checks.push(issuer.stream.read(range.view, into).then(expectArrival, onRejected));
    if (!suspect) issuer.expectArrival = expectArrival;
  }

  #waitForAnother(issuer: Issuer): void {
    const other = this.#random.pick(this.#issuers);
    this.#note(issuer, `wait for ${other.name}`);
    using event = other.stream.record({ timing: this.#random.chance(0.2) });
    issuer.stream.waitFor(event);
    issuer.expectArrival = other.expectArrival;
  }

  #enqueue(issuer: Issuer): void {
    const holds = this.#random.chance(0.6);
    this.#note(issuer, holds ? "hold" : "host task");
    const released = holds ? new Promise<void>((release) => this.#holds.push(release)) : undefined;
    const { expectArrival } = issuer;
    issuer.stream.enqueue(() => {
      expectArrival?.();
      return released;
    });
  }

  #replaceStream(issuer: Issuer): void {
    const { device } = issuer.stream;
    if (issuer.stream === device.stream) return;
    this.#note(issuer, "dispose, and create anew");
    issuer.stream.dispose();
    issuer.stream = device.createStream();
    issuer.expectArrival = undefined;
  }

  async #map(issuer: Issuer): Promise<void> {
    const range = this.#anyRange(issuer);
    const mode = range.owner.suspect ? "write" : this.#random.pick(["read", "write", "read-write"] as const);
    this.#note(issuer, `map ${range.name} for ${mode}`);
    const pending = range.view.map(mode);
    this.#releaseHolds();
    using mapping = await pending;
    if (mode !== "write") equal(mapping.bytes, range.bytes, `${this.#log.join("\n")}\nthe mapping's byte`);
    if (mode === "read") return;
    mapping.bytes.set(this.#random.bytes(range.bytes.length));
    assign(range, mapping.bytes);
  }

  /** Lets the devices get on, so that commands meet streams in every state. */
  async #pause(issuer: Issuer): Promise<void> {
    if (this.#random.chance(0.7)) return this.#random.chance(0.3) ? sleep(0) : undefined;
    this.#note(issuer, "synchronize");
    const done = this.#synchronize(issuer.stream);
    this.#releaseHolds();
    await done;
    issuer.expectArrival?.();
  }

  async #synchronize(owner: Stream | Device): Promise<void> {
    await owner.synchronize().catch((error) => isPlanned(error) || this.#errors.push(error));
  }

  #releaseHolds(): void {
    for (const release of this.#random.shuffled(this.#holds.splice(0))) release();
  }

  async #checkEverything(): Promise<void> {
    for (const owner of this.#buffers) {
      const issuers = this.#issuers.filter(({ stream }) => stream.device === owner.buffer.device);
      this.#read(this.#random.pick(issuers), owner.range());
    }
    this.#releaseHolds();
    await Promise.all([...this.#checks.splice(0), ...this.#options.devices.map((device) => this.#synchronize(device))]);
    if (this.#errors.length > 0) throw this.#errors[0];
  }
}
