// The scheduler behind a Stream: it finds what each command must wait for, hands commands to the backend as soon as
// they may start, and retires them in order.

import { HalyardError, messageOf } from "../../base/error.ts";
import type { Outcome, StreamImpl } from "../../contract/stream.ts";
import { Command, type SettleListener, type Timing } from "./command.ts";
import { runExternal } from "./external.ts";
import { type FailureLog, failureOf } from "./failures.ts";
import { type Checkpoint, Progress, type ProgressListener } from "./progress.ts";
import { recording } from "./recording.ts";
import { submit } from "./submit.ts";
import { settleFairly } from "./turns.ts";
import { marker, type Step, type Work } from "./work.ts";

/** What a queue needs of its device. */
export interface QueueOwner {
  readonly name: string;
  readonly loss: HalyardError | undefined;
  /** Times what is issued now. */
  readonly profiler: Timing | undefined;
  /** Whether its streams can wait for the events of `other`, and copy its memory. */
  reaches(other: QueueOwner): boolean;
  /** Hears of every failed command. */
  onFailure(failure: HalyardError): void;
}

export class Queue<Owner extends QueueOwner = QueueOwner> implements ProgressListener {
  /** Queues wake each other, to any depth. One loop serves them all, so that none is entered twice. */
  static readonly #awake: Queue[] = [];
  static #serving = false;

  readonly owner: Owner;
  readonly stream: StreamImpl;
  /** For profiles. */
  readonly name: string;
  /** Where the commands issued from now on report. */
  log: FailureLog;
  readonly #progress: Progress;
  /** The commands that have not retired form a list. Those from `#held` on are not submitted. */
  #first: Command | undefined;
  #held: Command | undefined;
  #last: Command | undefined;
  /** What the first held command is waiting for on the host: its own task, or its programs. */
  #paused: Promise<unknown> | undefined;
  /** Queues that wait for a command of this one. */
  #waiters: Set<Queue> | undefined;
  #isAwake = false;
  #onDrained: (() => void) | undefined;

  constructor(owner: Owner, stream: StreamImpl, name: string, log: FailureLog = { failure: undefined }) {
    this.owner = owner;
    this.stream = stream;
    this.name = name;
    this.log = log;
    this.#progress = new Progress(stream, this);
  }

  /** As `issue`, for work that a capture may take instead. */
  add(step: Step): void {
    if (recording.current !== undefined) recording.current.take(this, step);
    else if (step.kind === "recipe") step.issueOn(this);
    else this.issue(step);
  }

  /** Either throws and changes nothing, or takes the work. */
  issue(work: Work, onSettled?: SettleListener): Command {
    recording.current?.refuse(work.label);
    const { accesses } = work;
    for (const { range } of accesses) range.allocation.admit(range);
    for (const { range } of accesses) range.allocation.bind(this);
    const command = new Command(this, this.log, work, onSettled);
    command.timing = this.owner.profiler;
    if (work.kind === "marker") command.waitFor(work.after);
    for (const { range, mode } of accesses) {
      if (mode === "read") range.allocation.storage.read(command);
      else range.allocation.storage.write(command);
    }
    if (this.#last === undefined) this.#first = command;
    else this.#last.next = command;
    this.#last = command;
    this.#held ??= command;
    this.onProgress();
    if (work.kind === "write" && !work.stable && !command.retired && command.checkpoint === undefined) {
      work.data = work.data.slice();
      work.stable = true;
    }
    return command;
  }

  /** Issues the work, and settles as it does. A rejection that nobody handles is not reported as unhandled. */
  complete(work: Work): Promise<void> {
    let settle: SettleListener | undefined;
    const over = new Promise<void>((resolve, reject) => {
      settle = (failure) => settleFairly(() => (failure === undefined ? resolve() : reject(failure)));
    });
    over.catch(() => {});
    this.want(this.issue(work, settle));
    return over;
  }

  /** Waits for all work so far, and takes the first failure since the last call. */
  async synchronize(): Promise<void> {
    recording.current?.refuse("a wait");
    const { log } = this;
    this.log = { failure: undefined };
    await this.complete(marker());
    if (log.failure !== undefined) throw log.failure;
  }

  /** Asks to have the end of one of this queue's commands noticed as soon as it comes. */
  want(command: Command): void {
    command.wanted = true;
    if (command.checkpoint !== undefined) this.#progress.watch(command.position, command.checkpoint);
  }

  /** Retires what the backend can tell at once has finished, and says whether that was everything. */
  poll(): boolean {
    this.onProgress();
    return this.#first === undefined;
  }

  /** Calls `onDrained` once the backend stream is no longer needed. Nothing may be issued afterwards. */
  close(onDrained: () => void): void {
    this.#onDrained = onDrained;
    this.onProgress();
  }

  /** After a device loss: settles every command now. They still retire in order, as other devices may depend on that. */
  abandon(loss: HalyardError): void {
    for (let command = this.#first; command !== undefined; command = command.next) {
      command.failure ??= loss;
      command.promised = undefined;
      command.settle(loss);
    }
    // A transfer that is running may be using another device's memory, and ends by itself. A user's task may not.
    const work = this.#held?.work;
    if (work?.kind !== "host" || work.isUsers || work.accesses.length === 0) this.#paused = undefined;
    this.onProgress();
  }

  onProgress(): void {
    this.#wake();
    if (Queue.#serving) return;
    Queue.#serving = true;
    try {
      for (let queue = Queue.#awake.pop(); queue !== undefined; queue = Queue.#awake.pop()) queue.#advance();
    } finally {
      Queue.#serving = false;
    }
  }

  onTrackingFailed(reason: unknown): void {
    const message = `${this.owner.name} can no longer tell when work finishes: ${messageOf(reason)}`;
    const loss = reason instanceof HalyardError && reason.code === "DEVICE_LOST" ? reason : undefined;
    this.owner.onFailure(loss ?? new HalyardError("DEVICE_LOST", message, { cause: reason }));
  }

  #wake(): void {
    if (this.#isAwake) return;
    this.#isAwake = true;
    Queue.#awake.push(this);
  }

  #advance(): void {
    this.#isAwake = false;
    const first = this.#first;
    const held = this.#held;
    this.#retireFinished();
    while (this.#held !== undefined && this.#paused === undefined && this.#start(this.#held)) {
      this.#markSubmitted(this.#held);
      this.#retireFinished();
    }
    if (this.#first !== undefined) this.#progress.follow();
    if (this.#first !== first || this.#held !== held) this.#wakeWaiters();
    if (this.#onDrained !== undefined && this.#first === undefined) this.#finishClosing(this.#onDrained);
  }

  #wakeWaiters(): void {
    if (this.#waiters === undefined) return;
    for (const waiter of this.#waiters) waiter.#wake();
    this.#waiters = undefined;
  }

  #finishClosing(onDrained: () => void): void {
    if (this.#progress.watching) return;
    this.#onDrained = undefined;
    onDrained();
  }

  /** Submits the first held command, or says that it must stay held. */
  #start(command: Command): boolean {
    const { work } = command;
    const onHost = work.kind === "host" || (work.kind === "external" && this.stream.external === undefined);
    if (!this.#orderAfterDependencies(command, onHost || this.owner.loss !== undefined)) return false;
    if (this.owner.loss !== undefined) {
      command.failure ??= this.owner.loss;
      return true;
    }
    if (onHost) {
      const run = work.kind === "host" ? work.run : () => work.submit(this.stream.native);
      if (command === this.#first) this.#runOnHost(command, run);
      else this.#progress.watch(this.#progress.submitted, this.#progress.latest);
      return false;
    }
    const pending = work.kind === "launch" ? work.pending() : undefined;
    if (pending !== undefined) {
      this.#pauseFor(pending);
      return false;
    }
    const isInstant = work.kind === "marker" || work.kind === "record" || work.kind === "wait";
    const stop = isInstant ? undefined : this.#startTiming(command);
    try {
      return this.owner.loss !== undefined || this.#submit(command);
    } catch (thrown) {
      if (work.kind === "record") this.onTrackingFailed(thrown);
      else this.#fail(command, thrown);
      return true;
    } finally {
      stop?.();
    }
  }

  /** False where the command is held until a user's function has finished. */
  #submit(command: Command): boolean {
    const { work } = command;
    if (work.kind === "marker" || work.kind === "host") return true;
    if (work.kind === "record") {
      work.take(this.#progress.record(work.timing));
      return true;
    }
    // Counted first, as work that throws may have got some of its parts to the backend.
    this.#progress.count();
    if (work.kind !== "external") {
      this.#track(command, submit(work, this.stream));
      return true;
    }
    const { outcome, finished } = runExternal(this.stream, work.submit);
    this.#track(command, outcome);
    if (finished === undefined) return true;
    // What the function put on the native stream after its first `await` is behind the submission that was counted.
    const resubmit = (): void => {
      if (this.owner.loss !== undefined) return;
      this.#progress.count();
      this.#track(
        command,
        this.stream.external?.(() => {}),
      );
    };
    this.#holdUntil(command, finished.finally(resubmit));
    return false;
  }

  /** Gives the function that ends the command's span, where it is in a profile. A timer fails as an event does. */
  #startTiming({ timing, work }: Command): (() => void) | undefined {
    if (timing === undefined) return undefined;
    const guarded = <T>(call: () => T): T | undefined => {
      try {
        return this.owner.loss === undefined ? call() : undefined;
      } catch (reason) {
        this.onTrackingFailed(reason);
        return undefined;
      }
    };
    const stop = guarded(() => timing.start(this, work));
    return () => guarded(() => stop?.());
  }

  #runOnHost(command: Command, run: () => unknown): void {
    const stop = this.#startTiming(command);
    const running = Promise.resolve().then(run);
    this.#holdUntil(command, stop ? running.finally(stop) : running);
  }

  #track(command: Command, outcome: Outcome): void {
    if (outcome instanceof Promise && this.owner.loss === undefined) command.promised = this.#progress.track(outcome);
  }

  #markSubmitted(command: Command): void {
    command.position = this.#progress.submitted;
    command.checkpoint = this.#progress.latest;
    this.#held = command.next;
    if (command.wanted && this.owner.loss === undefined) this.want(command);
  }

  /** Counts the first held command as submitted once `running` has settled, and fails it if that rejects. */
  #holdUntil(command: Command, running: Promise<unknown>): void {
    this.#pauseFor(
      running.catch((thrown) => this.#fail(command, thrown)),
      () => {
        this.#markSubmitted(command);
        this.#wakeWaiters();
      },
    );
  }

  #pauseFor(promise: Promise<unknown>, then?: () => void): void {
    this.#paused = promise;
    promise.then(() => {
      if (this.#paused !== promise) return;
      this.#paused = undefined;
      then?.();
      this.onProgress();
    });
  }

  /** Leaves each wait to the backend where it can; false while one remains that the host must see out. */
  #orderAfterDependencies(command: Command, onHost: boolean): boolean {
    const { dependencies } = command;
    if (dependencies === undefined) return true;
    for (; command.awaited < dependencies.length; command.awaited++) {
      const dependency = dependencies[command.awaited] as Command;
      if (dependency.retired) continue;
      const { queue, checkpoint } = dependency;
      const onDevice = !onHost && this.stream.waitFor !== undefined && this.owner.reaches(queue.owner);
      if (!onDevice || checkpoint === undefined) {
        this.#sleepUntil(dependency, !onDevice);
        return false;
      }
      if (dependency.position > queue.#progress.finished && !this.#waitOnDevice(queue, checkpoint)) return false;
    }
    return true;
  }

  #waitOnDevice(queue: Queue, checkpoint: Checkpoint): boolean {
    const progress = this.#progress;
    let culprit: Queue = queue;
    try {
      const event = queue.#progress.eventAt(checkpoint);
      culprit = this;
      // An event here lets the other queue, in turn, wait for the earlier work alone. That keeps a pipeline overlapped.
      if (progress.finished < progress.submitted) progress.eventAt(progress.latest);
      this.stream.waitFor?.(event);
      progress.count();
      return true;
    } catch (reason) {
      culprit.onTrackingFailed(reason);
      this.#wake();
      return false;
    }
  }

  #sleepUntil(dependency: Command, retired: boolean): void {
    const { queue } = dependency;
    queue.#waiters ??= new Set();
    queue.#waiters.add(this);
    if (retired) queue.want(dependency);
  }

  #retireFinished(): void {
    const progress = this.#progress;
    if (this.owner.loss === undefined) progress.poll();
    else progress.abandon();
    for (let command = this.#first; command !== undefined && command !== this.#held; command = this.#first) {
      if (command.position > progress.finished || command.promised?.state === "pending") return;
      const dependency = command.unretiredDependency();
      if (dependency !== undefined) {
        this.#sleepUntil(dependency, true);
        return;
      }
      if (command.promised?.state === "rejected") this.#fail(command, command.promised.reason);
      else if (command.work.kind === "read" && command.failure === undefined)
        this.#inspect(command, command.work.inspect);
      this.#first = command.next;
      if (command === this.#last) this.#last = undefined;
      command.retire();
    }
  }

  #inspect(command: Command, inspect: (() => void) | undefined): void {
    try {
      inspect?.();
    } catch (thrown) {
      this.#fail(command, thrown);
    }
  }

  #fail(command: Command, thrown: unknown): void {
    const { work } = command;
    command.failure ??= failureOf(work, this.owner.name, thrown);
    // Host work may have failed through the loss of some other device.
    if (work.kind !== "host") this.owner.onFailure(command.failure);
  }
}
