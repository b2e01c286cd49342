import { invalid } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import type { BoundArgument, Launchable, ParameterDefinition } from "../compiler/launchable.ts";
import { checkScalar } from "../compiler/scalar.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import { findSharing } from "../runtime/launch/aliases.ts";
import { issueLaunch } from "../runtime/launch/launch.ts";
import { launchThroughCopies } from "../runtime/tensor/interleaved.ts";
import { checkArray, checkGrid, checkImage, checkShapes } from "./launch-arguments.ts";

/** A user's arguments, checked, in the order of the parameters. */
export function bindArguments(context: DeviceContext, kernel: Launchable, named: unknown): BoundArgument[] {
  if (typeof named !== "object" || named === null) throw invalid("args", "an object", named);
  const { parameters } = kernel;
  const native = kernel.nativePlatforms !== undefined;
  const args = new Array<BoundArgument>(parameters.length);
  let hasShapes = false;
  for (let position = 0; position < parameters.length; position++) {
    const parameter = parameters[position] as ParameterDefinition;
    const value = (named as Record<string, unknown>)[parameter.name];
    if (value === undefined) {
      const given = Object.keys(named).join(", ") || "none";
      throw new HalyardError(
        "INVALID_ARGUMENT",
        `the argument ${parameter.name} is missing; the arguments given are: ${given}`,
      );
    }
    if (parameter.kind === "scalar") args[position] = checkScalar(parameter.type, value, parameter.name);
    else if (parameter.kind === "image") args[position] = checkImage(context, parameter, value);
    else {
      args[position] = checkArray(context, parameter, value, native);
      hasShapes ||= parameter.shape !== undefined;
    }
  }
  if (hasShapes) checkShapes(kernel, args);
  return args;
}

/** A user's launch. */
export function launch(queue: DeviceQueue, kernel: Launchable, givenGrid: readonly number[], named: unknown): void {
  queue.owner.kernels.entryOf(kernel);
  const grid = checkGrid(givenGrid, kernel);
  const args = bindArguments(queue.owner, kernel, named);
  const sharing = findSharing(kernel.parameters, args);
  if (grid.includes(0)) return;
  if (sharing === undefined) issueLaunch(queue, kernel, { grid, args, aliases: undefined });
  else launchThroughCopies(queue, kernel, grid, args, sharing);
}
