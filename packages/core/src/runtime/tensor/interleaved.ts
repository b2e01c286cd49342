// A backend may rely on an output's span being apart from every other argument's. So an argument that lies between an
// output's elements goes through a copy.

import { repeatsElements } from "../../base/layout.ts";
import type { ArrayDefinition, BoundArgument, Launchable } from "../../compiler/launchable.ts";
import type { DeviceQueue } from "../device/context.ts";
import type { Sharing } from "../launch/aliases.ts";
import type { ArrayArgument } from "../launch/launch.ts";
import { copyBytes, withStaging } from "../memory/transfers.ts";
import { assign } from "./assign.ts";
import { packedByteLength, tensorView } from "./tensor-view.ts";

/** `issue` launches the kernel on arguments that lie apart. */
export function launchThroughCopies(
  queue: DeviceQueue,
  kernel: Launchable,
  args: readonly BoundArgument[],
  { aliases, interleaved }: Sharing,
  issue: (args: readonly BoundArgument[]) => void,
): void {
  const [next, ...rest] = new Set([...interleaved].map((position) => aliases[position] as number));
  if (next === undefined) {
    issue(args);
    return;
  }
  const { dtype } = kernel.parameters[next] as ArrayDefinition;
  const { view, shape, strides } = args[next] as ArrayArgument;
  const original = tensorView(view, dtype, shape, strides);
  const isWritten = kernel.parameters.some(
    (each, position) => aliases[position] === next && (each as ArrayDefinition).writes,
  );
  // A broadcast is smaller as it is than packed.
  const keepsStrides = repeatsElements(original);
  withStaging(queue, keepsStrides ? view.byteLength : packedByteLength(original), (staging) => {
    const copy = tensorView(staging, dtype, shape, keepsStrides ? strides : undefined);
    if (keepsStrides) copyBytes(queue, view, staging);
    else assign(queue, original, copy);
    // An alias has the same elements, but may have been given flat.
    const replaced = args.map((argument, position) => {
      if (aliases[position] !== next) return argument;
      const alias = argument as ArrayArgument;
      return alias.shape.length === shape.length ? copy : tensorView(staging, dtype, alias.shape);
    });
    launchThroughCopies(queue, kernel, replaced, { aliases, interleaved: new Set(rest) }, issue);
    if (isWritten) assign(queue, copy, original);
  });
}
