import type { HalyardError } from "@halyard/core";
import { inErrorScopes, type PendingError } from "../error-scopes.ts";
import { BufferUsage } from "../flags.ts";
import { BufferPool } from "../memory/buffer-pool.ts";
import type { Resource } from "../memory/resource.ts";
import { Encoder } from "./encoder.ts";
import { Readback } from "./readback.ts";

/** The WebGPU calls of one command. */
export type Step = (encoder: Encoder, readback: Readback) => void;

/** A long run of commands is submitted in parts, so that the device works while the host still encodes. */
const MAX_BATCH_STEPS = 256;

/** Commands that are submitted together, and succeed or fail together. */
class Batch {
  readonly steps: Step[] = [];
  /** The resources that are in a fault domain. */
  readonly unproven = new Set<Resource>();
  /** The creation errors of resources that WebGPU had not yet reported on when a command used them. */
  readonly creations = new Set<PendingError>();
  readonly faultDomains: string;
  readonly outcome: Promise<void>;
  settle: (result: Promise<void>) => void = () => {};

  constructor(faultDomains: string) {
    this.faultDomains = faultDomains;
    this.outcome = new Promise((resolve) => {
      this.settle = resolve;
    });
  }
}

/**
 * The one queue behind all of a device's streams. It gathers commands until the caller's code yields, then encodes
 * and submits them inside error scopes.
 */
export class Queue {
  readonly encoder: Encoder;
  readonly #device: GPUDevice;
  readonly #staging: BufferPool;
  #open: Batch | undefined;
  #drained: Promise<void> = Promise.resolve();
  #loss: HalyardError | undefined;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.encoder = new Encoder(device);
    this.#staging = new BufferPool(device, "halyard readback", BufferUsage.MAP_READ | BufferUsage.COPY_DST);
  }

  /** Queues a command that uses `resources`. The promise is its outcome, as the plugin contract defines it. */
  add(resources: readonly Resource[], step: Step): Promise<void> {
    let creations: PendingError[] | undefined;
    let unproven: Resource[] | undefined;
    for (const resource of resources) {
      const creation = resource.use();
      if (creation !== undefined) creations = [...(creations ?? []), creation];
      if (resource.faultDomain !== undefined) unproven = [...(unproven ?? []), resource];
    }
    const batch = this.#batchFor(
      unproven === undefined ? "" : [...new Set(unproven.map((r) => r.faultDomain))].sort().join(),
    );
    for (const creation of creations ?? []) batch.creations.add(creation);
    for (const resource of unproven ?? []) batch.unproven.add(resource);
    if (batch.steps.push(step) >= MAX_BATCH_STEPS) this.flush();
    return batch.outcome;
  }

  /** Adds a step that cannot fail and is no command, to whatever batch is open. */
  append(step: Step): void {
    (this.#open ?? this.#batchFor("")).steps.push(step);
  }

  /** Submits what has gathered. The promise resolves when every command so far is over, failed or not. */
  flush(): Promise<void> {
    const batch = this.#open;
    if (batch !== undefined) {
      this.#open = undefined;
      batch.settle(this.#run(batch, this.#drained));
      this.#drained = batch.outcome.catch(() => {});
    }
    return this.#drained;
  }

  /** A lost device still resolves most promises, so from now on every batch fails with `error`. */
  lose(error: HalyardError): void {
    this.#loss = error;
  }

  /** Dawn takes back destroyed memory only once a later submission has finished, so this makes sure of one. */
  reclaim(): void {
    if (this.#loss === undefined) this.add([], (encoder) => encoder.commands);
  }

  /** Frees the backend's own memory. */
  release(): void {
    this.encoder.reset();
    this.#staging.trim(0);
  }

  #batchFor(faultDomains: string): Batch {
    if (this.#open?.faultDomains === faultDomains) return this.#open;
    this.flush();
    this.#open = new Batch(faultDomains);
    queueMicrotask(() => this.flush());
    return this.#open;
  }

  async #run(batch: Batch, earlier: Promise<void>): Promise<void> {
    const readback = new Readback(this.#staging);
    const { result, error: pendingError } = inErrorScopes(this.#device, () => this.#submit(batch.steps, readback));
    batch.steps.length = 0;
    const [reported, thrown] = await Promise.all([
      pendingError,
      result,
      this.#device.queue.onSubmittedWorkDone(),
      earlier,
    ]);
    if (this.#loss === undefined && reported === undefined && thrown === undefined) {
      readback.deliver();
      for (const resource of batch.unproven) resource.markValid?.();
      return;
    }
    readback.discard();
    this.release();
    const refusal = (await Promise.all(batch.creations)).find((error) => error !== undefined);
    throw this.#loss ?? refusal ?? reported ?? thrown?.error;
  }

  /** Encodes and submits before it returns. Resolves once the readback is mapped, with what went wrong on the way. */
  async #submit(steps: readonly Step[], readback: Readback): Promise<{ error: unknown } | undefined> {
    try {
      for (const step of steps) step(this.encoder, readback);
    } catch (error) {
      return { error };
    } finally {
      this.encoder.submit();
    }
    const error = await readback.map();
    return error && { error };
  }
}
