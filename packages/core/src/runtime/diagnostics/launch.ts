// Launches that print or are checked. Each writes to a log, which a read that follows it brings to the host. Nothing
// waits for that: the log is looked at when the read retires, which is before any later command that depends on it does.

import { DTYPE_TRAITS } from "../../base/dtype.ts";
import { HalyardError } from "../../base/error.ts";
import type { ArrayLayout } from "../../base/layout.ts";
import type { Checks } from "../../compiler/diagnostics/checks.ts";
import { FAULT_LOG_LENGTH, readFault } from "../../compiler/diagnostics/fault-log.ts";
import type { Instruments, Printing } from "../../compiler/diagnostics/instruments.ts";
import { readLines } from "../../compiler/diagnostics/print-log.ts";
import type { ArrayDefinition, BoundArgument, BoundLaunch, Launchable } from "../../compiler/launchable.ts";
import type { DeviceQueue } from "../device/context.ts";
import { type ArrayArgument, issueLaunch } from "../launch/launch.ts";
import { fillBytes, withStaging } from "../memory/transfers.ts";
import { subView, type View } from "../memory/view.ts";
import type { SettleListener } from "../ordering/command.ts";
import type { Access } from "../ordering/work.ts";

const WORD_BYTES = 4;
const ZERO = new Uint8Array(1);

/** Stands for an added array where only the variant is wanted. */
export const ANY_LOG: ArrayLayout = { shape: [1], strides: [1] };

export function withArguments({ grid, args, aliases }: BoundLaunch, ...added: BoundArgument[]): BoundLaunch {
  return { grid, args: [...args, ...added], aliases };
}

/** Lends `use` an int32 array, of which the first `zeros` elements are 0. */
function withWords(queue: DeviceQueue, length: number, zeros: number, use: (array: ArrayArgument) => void): void {
  const prepare = (view: View) => {
    fillBytes(queue, subView(view, 0, zeros * WORD_BYTES), ZERO);
    use({ view, shape: [length], strides: [1] });
  };
  withStaging(queue, length * WORD_BYTES, prepare, "a launch that prints or is checked needs temporary memory");
}

/** Takes a log's words, unless a failure has spoilt them. What `inspect` throws fails the launch. */
interface LogReader {
  inspect(words: Int32Array): void;
  onSettled?: SettleListener;
}

function readLog(queue: DeviceQueue, kernel: Launchable, log: View, outputs: Access[], begin: () => LogReader): void {
  const label = `launch of ${kernel.name}`;
  const accesses: Access[] = [{ range: log, mode: "read" }, ...outputs];
  queue.add({
    kind: "recipe",
    label,
    accesses,
    issueOn(target) {
      const [words, reader] = [new Int32Array(log.byteLength / WORD_BYTES), begin()];
      const inspect = () => log.allocation.marks === undefined && reader.inspect(words);
      const into = new Uint8Array(words.buffer);
      target.issue({ kind: "read", label, accesses, source: log, into, inspect }, reader.onSettled);
    },
  });
}

function printLog(queue: DeviceQueue, { kernel, formats }: Printing, log: View): void {
  readLog(queue, kernel, log, [], () => {
    const pass = queue.owner.printer.reserve();
    let lines: readonly string[] = [];
    return {
      inspect(words) {
        lines = readLines(words, formats, kernel.name);
      },
      onSettled: () => pass(lines),
    };
  });
}

/** Lends `use` what the marker and the checker take after the log, once the marker has filled it. */
function withStorers(
  queue: DeviceQueue,
  checks: Checks,
  launch: BoundLaunch,
  use: (added: BoundArgument[]) => void,
): void {
  const { marker, contested } = checks;
  const allocateFrom = (arrays: BoundArgument[]): void => {
    const position = contested[arrays.length];
    if (marker === undefined) use([]);
    else if (position === undefined) {
      issueLaunch(queue, marker, withArguments(launch, ...arrays, ...launch.grid));
      use([...arrays, ...launch.grid]);
    } else {
      const { bytes } = DTYPE_TRAITS[(marker.parameters[position] as ArrayDefinition).dtype];
      const length = (launch.args[position] as ArrayArgument).view.byteLength / bytes;
      withWords(queue, length, length, (array) => allocateFrom([...arrays, array]));
    }
  };
  allocateFrom([]);
}

/** Whether the launch's sizes show every index to be inside, so that nothing is left to check. */
function isProved(queue: DeviceQueue, { checker, marker, runsKernel }: Checks, launch: BoundLaunch): boolean {
  if (marker !== undefined || runsKernel) return false;
  const variant = checker.variantFor(queue.owner.kernels.target, withArguments(launch, ANY_LOG));
  return !(variant instanceof Promise) && !variant.stages.some(({ arrays }) => arrays.includes(launch.args.length));
}

function issueChecked(queue: DeviceQueue, kernel: Launchable, checks: Checks, launch: BoundLaunch): void {
  if (isProved(queue, checks, launch)) {
    issueLaunch(queue, kernel, launch);
    return;
  }
  const outputs = kernel.parameters.flatMap((parameter, position): Access[] =>
    parameter.kind !== "scalar" && parameter.writes && !parameter.isAdded
      ? [{ range: (launch.args[position] as ArrayArgument).view, mode: "write" }]
      : [],
  );
  const inspect = (words: Int32Array): void => {
    const fault = readFault(words, checks.sites, launch);
    if (fault !== undefined) throw new HalyardError("EXECUTION_FAILED", fault);
  };
  withWords(queue, FAULT_LOG_LENGTH, 1, (log) => {
    withStorers(queue, checks, launch, (added) =>
      issueLaunch(queue, checks.checker, withArguments(launch, log, ...added)),
    );
    if (!checks.runsKernel) issueLaunch(queue, kernel, launch);
    readLog(queue, kernel, log.view, outputs, () => ({ inspect }));
  });
}

/** As `issueLaunch`, with the kernel's prints, and with its checks on a checked device. */
export function issueInstrumented(queue: DeviceQueue, instruments: Instruments, launch: BoundLaunch): void {
  const { plain, printing } = instruments;
  const issue = (kernel: Launchable, whole: BoundLaunch) =>
    queue.owner.isChecked
      ? issueChecked(queue, kernel, instruments.checksFor(whole), whole)
      : issueLaunch(queue, kernel, whole);
  if (printing === undefined) {
    issue(plain, launch);
    return;
  }
  withWords(queue, printing.logLength, 1, (log) => {
    issue(printing.kernel, withArguments(launch, log));
    printLog(queue, printing, log.view);
  });
}
