import { PIXEL_LAYOUTS } from "../base/image-format.ts";
import type { NativeProgram } from "../contract/kernel.ts";
import type { ArraySlot, ImageSlot, ScalarSlot, ValueType } from "../ir/program.ts";
import type { Scalar } from "../ir/types.ts";
import type { BoundLaunch, ImageLayout, KernelTarget, Launchable, ParameterDefinition, Variant } from "./launchable.ts";
import { dtypesOf } from "./parameters.ts";

function nativeVariant(kernel: Launchable, source: unknown, nativeImages: boolean): Variant {
  const slots: (ArraySlot | ImageSlot | ScalarSlot)[] = [];
  const arrayParameters: number[] = [];
  const imageParameters: number[] = [];
  const readers: ((launch: BoundLaunch) => Scalar)[] = [];
  const addScalar = (name: string, type: ValueType, read: (typeof readers)[number]) =>
    slots.push({ kind: "scalar", index: readers.push(read) - 1, name, type });

  for (const [position, parameter] of kernel.parameters.entries()) {
    const { kind, name } = parameter;
    if (kind === "scalar") {
      addScalar(name, parameter.type, ({ args }) => args[position] as Scalar);
      continue;
    }
    const { writable } = parameter;
    if (kind === "image" && nativeImages) {
      slots.push({ kind, index: imageParameters.push(position) - 1, name, format: parameter.format, writable });
      continue;
    }
    const { dtype } = kind === "image" ? PIXEL_LAYOUTS[parameter.format] : parameter;
    slots.push({ kind: "array", index: arrayParameters.push(position) - 1, name, dtype, writable });
    if (kind === "array") continue;
    for (const field of ["width", "height", "rowPitch"] as const) {
      addScalar(`${name}_${field}`, "int32", ({ args }) => (args[position] as ImageLayout)[field]);
    }
  }

  const program: NativeProgram = {
    name: kernel.name,
    source,
    parameters: slots,
    arrays: slots.filter((slot) => slot.kind === "array"),
    images: slots.filter((slot) => slot.kind === "image"),
    scalars: slots.filter((slot) => slot.kind === "scalar"),
  };
  const scalars = (launch: BoundLaunch) => readers.map((read) => read(launch));
  return {
    stages: [{ program, arrays: arrayParameters, images: imageParameters, scalars }],
    temporaries: [],
    tables: [],
    schedule: ["The kernel is hand-written, and runs as it is."],
  };
}

/** A hand-written kernel has one variant for each target, and nothing is known of what it writes. */
export function nativeLaunchable(
  { name, gridRank }: Pick<Launchable, "name" | "gridRank">,
  parameters: readonly ParameterDefinition[],
  sources: ReadonlyMap<string, unknown>,
): Launchable {
  const variants = new WeakMap<KernelTarget, Variant>();
  function variantFor(target: KernelTarget): Variant {
    if (!variants.has(target)) {
      variants.set(target, nativeVariant(launchable, sources.get(target.platform), target.nativeImages));
    }
    return variants.get(target) as Variant;
  }
  const launchable: Launchable = {
    name,
    parameters,
    gridRank,
    dtypes: [...dtypesOf(parameters)],
    scalarCount: parameters.filter(({ kind }) => kind === "scalar").length,
    nativePlatforms: [...sources.keys()],
    variantFor,
    typicalVariant: variantFor,
    overwrites: () => false,
  };
  return launchable;
}
