import { HalyardError } from "@halyard/core";
import type { BufferRows, ImageImpl, KernelImpl, Launch, Outcome, StreamImpl } from "@halyard/core/plugin";
import type { Host } from "../host/host.ts";
import { addressOf, bytesOf, type CpuBlock, type CpuBuffer } from "../memory/buffers.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import type { Pool } from "../pool/pool.ts";
import type { KernelRoutines, Routine } from "../routines/routine.ts";
import { CommandQueue } from "./command-queue.ts";
import { CpuEvent } from "./event.ts";
import {
  type Bytes,
  copying,
  copyingRows,
  filling,
  type HostWork,
  PIECE_BYTES,
  runInSlices,
  viewOf,
} from "./host-work.ts";
import { copyJob, fillJob, launchJob } from "./jobs.ts";
import type { Snapshots } from "./snapshots.ts";
import { Staging } from "./staging.ts";

/** A compiled kernel. */
export interface CpuKernel extends KernelImpl, Pick<KernelRoutines, "routineFor"> {
  /** For each array slot. */
  readonly writable: readonly boolean[];
}

/** This backend's classes. */
export interface CpuTypes {
  buffer: CpuBuffer;
  image: ImageImpl;
  event: CpuEvent;
  kernel: CpuKernel;
}

/** What the streams of one device share. */
export interface StreamContext {
  readonly host: Host;
  readonly memory: DeviceMemory;
  readonly pool: Pool;
  readonly snapshots: Snapshots;
  readonly copy: Routine;
  readonly fill: Routine;
}

/** Turns each command into jobs, for what lies in the device's memory, and steps on this thread, for what does not. */
export class CpuStream implements StreamImpl<CpuTypes> {
  readonly queue: CommandQueue;
  readonly #context: StreamContext;

  constructor(context: StreamContext) {
    this.#context = context;
    this.queue = new CommandQueue(context.host, context.pool);
  }

  get idle(): boolean {
    return this.queue.idle;
  }

  write(destination: CpuBlock, data: Uint8Array, { stable }: { readonly stable: boolean }): Outcome {
    const { memory, snapshots } = this.#context;
    if (stable) return this.#transfer(data, destination, destination.byteLength);
    if (this.queue.poll()) return memory.copyBytes(data, bytesOf(destination));
    const snapshot = snapshots.take(data);
    const outcome = this.copy(snapshot, destination);
    this.queue.push({ arrival: () => snapshots.release(snapshot) });
    return outcome;
  }

  read(source: CpuBlock, into: Uint8Array): Outcome {
    return this.#transfer(source, into, source.byteLength);
  }

  copy(source: CpuBlock, destination: CpuBlock): Outcome {
    const size = { rowBytes: source.byteLength, rows: 1 };
    return this.copyRows({ block: source, rowPitch: 0 }, { block: destination, rowPitch: 0 }, size);
  }

  copyRows(
    source: BufferRows<CpuTypes>,
    destination: BufferRows<CpuTypes>,
    { rowBytes, rows }: { readonly rowBytes: number; readonly rows: number },
  ): Outcome {
    const job = copyJob(this.#context.copy, source, destination, rowBytes, rows);
    if (job !== undefined) return this.queue.pushJob(job);
    return this.#onHost(copyingRows(this.#context.memory, source, destination, rowBytes, rows));
  }

  fill(destination: CpuBlock, pattern: Uint8Array): Outcome {
    const job = fillJob(this.#context.fill, destination, pattern);
    return job === undefined
      ? this.#onHost(filling(this.#context.memory, destination, pattern))
      : this.queue.pushJob(job);
  }

  launch(kernel: CpuKernel, launch: Launch<CpuTypes>): Outcome {
    const routine = kernel.routineFor(launch.grid);
    const job = launchJob(routine, launch);
    return job === undefined ? this.#launchFallibly(routine, kernel, launch) : this.queue.pushJob(job);
  }

  record(): CpuEvent {
    return new CpuEvent(this.queue);
  }

  dispose(): void {}

  #transfer(source: Bytes, destination: Bytes, byteLength: number): Outcome {
    const { memory } = this.#context;
    if (byteLength > PIECE_BYTES || !this.queue.poll()) {
      return this.#onHost(copying(memory, source, destination, byteLength));
    }
    return memory.copyBytes(viewOf(source), viewOf(destination));
  }

  #onHost(work: HostWork): Promise<void> {
    return this.#settle((fail) => this.#pushWork(work, fail));
  }

  #pushWork(work: HostWork, fail: (error: unknown) => void): void {
    this.queue.push({ step: () => runInSlices(this.#context.host, work, fail) });
  }

  /** A launch that can fail by itself: a hand-written kernel may throw, and staging may find no room. */
  #launchFallibly(
    routine: Routine,
    { writable }: CpuKernel,
    { grid, arrays, scalars, operationCount }: Launch<CpuTypes>,
  ): Promise<void> {
    return this.#settle((fail) => {
      const jobAt = (addresses: readonly number[]) => ({
        routine,
        launch: { grid, addresses, byteLengths: arrays.map(byteLengthOf), scalars, operationCount },
        onError: routine.code.kind === "script" ? (thrown: unknown) => fail(scriptFailure(routine, thrown)) : undefined,
      });
      const addresses = arrays.map(addressOf);
      if (addresses.every(isDefined)) return this.queue.pushJob(jobAt(addresses));
      const staging = new Staging(this.#context.memory);
      this.#pushWork(staging.enter(arrays, writable), fail);
      this.queue.push({ late: () => staging.addresses && jobAt(staging.addresses) });
      this.#pushWork(staging.leave(), fail);
    });
  }

  /** Settles when the commands that `push` adds have finished: with their first failure, if there is one. */
  #settle(push: (fail: (error: unknown) => void) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      let failure: { readonly error: unknown } | undefined;
      push((error) => {
        failure ??= { error };
      });
      this.queue.push({ arrival: () => (failure ? reject(failure.error) : resolve()) });
    });
  }
}

function scriptFailure({ name }: Routine, cause: unknown): HalyardError {
  const text = cause instanceof Error || typeof cause !== "object" ? String(cause) : "an object";
  return new HalyardError("EXECUTION_FAILED", `${name} threw ${text}`, { cause });
}

function isDefined(address: number | undefined): address is number {
  return address !== undefined;
}

function byteLengthOf(block: CpuBlock): number {
  return block.byteLength;
}
