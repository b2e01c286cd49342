// Hands one piece of work to a backend's stream.

import { HalyardError, unreachable } from "../../base/error.ts";
import { PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { BufferRows, ImageCorner, Outcome, StreamImpl } from "../../contract/stream.ts";
import { blockOf, nativeImageOf } from "../memory/view.ts";
import type { BackendLaunch, Rectangle, Work } from "./work.ts";

/** The work that is one call of the backend, or a few. The queue sees to the other kinds itself. */
export type DeviceWork = Exclude<Work, { kind: "marker" | "host" | "record" | "external" }>;

const STABLE = { stable: true } as const;
const BORROWED = { stable: false } as const;

function rowsOf({ view, rowPitch }: Rectangle): BufferRows {
  return { block: blockOf(view), rowPitch };
}

function sideOf(side: Rectangle): ImageCorner | BufferRows {
  return side.corner === undefined ? rowsOf(side) : { image: nativeImageOf(side.view), ...side.corner };
}

/**
 * Makes several calls of the backend as one command. A promise says that all before it has finished too, so where only
 * some of the calls give one, an event stands in for the last.
 */
export function joinOutcomes(stream: StreamImpl, calls: readonly (() => Outcome)[]): Outcome {
  const promises: Promise<unknown>[] = [];
  let isLastPromised = false;
  for (const call of calls) {
    let outcome: Outcome;
    try {
      outcome = call();
    } catch (thrown) {
      if (promises.length === 0) throw thrown;
      promises.push(Promise.reject(thrown));
      isLastPromised = false;
      break;
    }
    isLastPromised = outcome instanceof Promise;
    if (outcome instanceof Promise) promises.push(outcome);
  }
  if (promises.length === 0) return undefined;
  if (!isLastPromised) {
    const event = stream.record({ timing: false });
    promises.push(event.completed().finally(() => event.dispose?.()));
  }
  return Promise.allSettled(promises).then((results) => {
    for (const result of results) if (result.status === "rejected") throw result.reason;
  });
}

function launchAll(stream: StreamImpl, launches: readonly BackendLaunch[]): Outcome {
  const first = launches[0];
  if (launches.length === 1 && first !== undefined) return stream.launch?.(first.kernel, first);
  return joinOutcomes(
    stream,
    launches.map((launch) => () => stream.launch?.(launch.kernel, launch)),
  );
}

export function submit(work: DeviceWork, stream: StreamImpl): Outcome {
  switch (work.kind) {
    case "launch":
      return launchAll(stream, work.launches());
    case "write":
      return stream.write(blockOf(work.destination), work.data, work.stable ? STABLE : BORROWED);
    case "read":
      return stream.read(blockOf(work.source), work.into);
    case "fill":
      return stream.fill(blockOf(work.destination), work.pattern);
    case "copy": {
      const cause = work.source.allocation.context.loss ?? work.destination.allocation.context.loss;
      // Not passed on as it is, which would lose this device too.
      if (cause !== undefined)
        throw new HalyardError("EXECUTION_FAILED", `a peer was lost: ${cause.message}`, { cause });
      return stream.copy(blockOf(work.source), blockOf(work.destination));
    }
    case "copyRectangle": {
      const { source, destination, rowBytes, rows } = work;
      const image = [source, destination].find(({ corner }) => corner !== undefined);
      if (image === undefined) return stream.copyRows?.(rowsOf(source), rowsOf(destination), { rowBytes, rows });
      const width = rowBytes / PIXEL_LAYOUTS[nativeImageOf(image.view).description.format].bytes;
      return stream.copyImage?.(sideOf(source), sideOf(destination), { width, height: rows });
    }
    case "replay":
      return work.graph.replay(stream);
    case "wait":
      return stream.waitFor?.(work.event);
    default:
      return unreachable(work);
  }
}
