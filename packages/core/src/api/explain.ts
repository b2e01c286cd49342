import type { Stage } from "../compiler/launchable.ts";
import type { KernelImpl } from "../contract/kernel.ts";
import { listProgram } from "../ir/listing.ts";
import type { DeviceContext } from "../runtime/device/context.ts";
import { ANY_LOG, withArguments } from "../runtime/diagnostics/launch.ts";
import { findSharing } from "../runtime/launch/aliases.ts";
import type { KernelDefinition } from "./kernel.ts";
import { bindArguments } from "./launch.ts";
import { checkGrid } from "./launch-arguments.ts";

/** How a launch would run, from `device.explain`. */
export interface Explanation {
  /** In words: how each range is spread over lanes, threads and launches, and what kept a faster way from applying. */
  readonly schedule: string;
  /** The generated code, or a listing of the IR where that code is binary. */
  readonly source: string;
  /** The schedule, and then the source. */
  toString(): string;
}

const PRINTS = "Prints: a print is a store, which can change the schedule. Take them out before you tune.";

function explanationOf(sentences: readonly string[], sources: readonly string[]): Explanation {
  const [schedule, source] = [sentences.join("\n"), sources.join("\n\n")];
  return { schedule, source, toString: () => `${schedule}\n\n${source}`.trimEnd() };
}

function sourceOf({ program }: Stage, compiled: KernelImpl | undefined): string {
  if (typeof compiled?.source === "string") return compiled.source;
  if (!("source" in program)) return listProgram(program);
  return typeof program.source === "string" ? program.source : JSON.stringify(program.source, undefined, 2);
}

/** Checks the launch as `launch` does, and so throws at once. It compiles what the launch would. */
export function explain(
  context: DeviceContext,
  { launchable: kernel, instruments }: KernelDefinition,
  givenGrid: readonly number[],
  named: unknown,
): Promise<Explanation> {
  const { kernels } = context;
  kernels.entryOf(kernel);
  const grid = checkGrid(givenGrid, kernel);
  const args = bindArguments(context, kernel, named);
  const aliases = findSharing(kernel.parameters, args)?.aliases;
  if (grid.includes(0)) return Promise.resolve(explanationOf(["Nothing runs: the grid has no points."], []));
  const printing = instruments?.printing?.kernel;
  const launched = printing ?? kernel;
  const launch = withArguments({ grid, args, aliases }, ...(printing ? [ANY_LOG] : []));
  return kernels.compiled(launched, launched.variantFor(kernels.target, launch)).then((compilation) => {
    const { stages, schedule, remarks } = compilation.variant;
    if (stages.length === 0) return explanationOf(["Nothing runs: the kernel stores nothing."], []);
    const plain = kernels.target.vectors ? "Lanes across points." : "A thread for each point.";
    return explanationOf(
      [...(schedule.length > 0 ? schedule : [plain]), ...(printing ? [PRINTS] : (remarks?.(launch) ?? []))],
      stages.map((stage, position) => sourceOf(stage, compilation.kernels[position])),
    );
  });
}
