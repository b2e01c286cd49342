import type { ScalarSlot } from "../../ir/program.ts";
import type { KernelTarget, Variant } from "../launchable.ts";
import { share } from "../passes/common-subexpressions.ts";
import { prune } from "../passes/dead-code.ts";
import { hoist } from "../passes/hoist.ts";
import { simplify } from "../passes/simplify.ts";
import { assemble } from "./assemble.ts";
import { lowerElements } from "./elements.ts";
import { pitchImages, roundPixels } from "./images.ts";
import type { Quantity } from "./quantities.ts";
import type { RecordedKernel } from "./recorded.ts";
import { type Assumptions, specialize } from "./specialize.ts";

/** Makes the program that a backend compiles for one kind of launch. */
export function lower(kernel: RecordedKernel, target: KernelTarget, assumptions: Assumptions): Variant {
  let body = specialize(kernel, assumptions);
  if (kernel.parameters.some(({ kind }) => kind === "image")) {
    body = target.nativeImages
      ? roundPixels(body)
      : pitchImages(body, ({ index }) => kernel.memories[index]?.rowPitch as ScalarSlot);
  }
  body = prune(share(hoist(simplify(lowerElements(body, target.float16)))));

  const { program, origins } = assemble(body);
  const readers = origins.scalar.map((index) => (kernel.quantities.all[index] as Quantity).read);
  return {
    program: body.length > 0 ? { name: kernel.name, ...assumptions.grid, ...program } : undefined,
    arrayParameters: origins.array,
    imageParameters: origins.image,
    scalars: (launch) => readers.map((read) => read(launch)),
  };
}
