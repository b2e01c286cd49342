import { invalid } from "../base/checks.ts";
import { HalyardError } from "../base/error.ts";
import { refuseSlip } from "../base/slips.ts";
import type { BoundArgument, Launchable, ParameterDefinition } from "../compiler/launchable.ts";
import { checkScalar } from "../compiler/scalar.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import { issueInstrumented } from "../runtime/diagnostics/launch.ts";
import { findSharing } from "../runtime/launch/aliases.ts";
import { issueLaunch } from "../runtime/launch/launch.ts";
import { launchThroughCopies } from "../runtime/tensor/interleaved.ts";
import type { KernelDefinition } from "./kernel.ts";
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

/** What a checked device refuses beyond any other. */
function refuseSlips({ launchable, slip }: KernelDefinition, named: object): void {
  if (slip !== undefined) refuseSlip(slip);
  const { name, parameters } = launchable;
  for (const key of Object.keys(named)) {
    if (parameters.some((parameter) => parameter.name === key)) continue;
    const names = parameters.map((parameter) => parameter.name).join(", ");
    refuseSlip(`the kernel ${JSON.stringify(name)} has no parameter ${JSON.stringify(key)}; it has ${names}`);
  }
}

/** A user's launch. */
export function launch(
  queue: DeviceQueue,
  definition: KernelDefinition,
  givenGrid: readonly number[],
  named: unknown,
): void {
  const { launchable: kernel, instruments } = definition;
  const context = queue.owner;
  context.kernels.entryOf(kernel);
  const grid = checkGrid(givenGrid, kernel);
  const args = bindArguments(context, kernel, named);
  const sharing = findSharing(kernel.parameters, args);
  if (context.isChecked) refuseSlips(definition, named as object);
  if (grid.includes(0)) return;
  const isInstrumented = instruments !== undefined && (context.isChecked || instruments.printing !== undefined);
  if (sharing === undefined && !isInstrumented) {
    issueLaunch(queue, kernel, { grid, args, aliases: undefined });
    return;
  }
  const issue = (apart: readonly BoundArgument[]): void => {
    const bound = { grid, args: apart, aliases: sharing?.aliases };
    if (isInstrumented) issueInstrumented(queue, instruments, bound);
    else issueLaunch(queue, kernel, bound);
  };
  if (sharing === undefined) issue(args);
  else launchThroughCopies(queue, kernel, args, sharing, issue);
}
