// Lowers a launch with no device, so that a compiler can be tested on its own and against the interpreter.

import { checkBytes, invalid } from "../base/checks.ts";
import { DTYPE_TRAITS } from "../base/dtype.ts";
import { PIXEL_LAYOUTS } from "../base/image-format.ts";
import type {
  ArraySource,
  BoundArgument,
  ImageLayout,
  KernelTarget,
  ParameterDefinition,
  Variant,
} from "../compiler/launchable.ts";
import { checkScalar } from "../compiler/scalar.ts";
import type { KernelFeatures } from "../contract/kernel.ts";
import type { ExtendedProgram } from "../ir/extended.ts";
import type { InterpretedLaunch } from "../ir/interpreter/interpreter.ts";
import type { InterpretedImage } from "../ir/interpreter/memory.ts";
import type { KernelProgram } from "../ir/program.ts";
import { verify } from "../ir/verify.ts";
import { definitionOf, type Kernel, type KernelParameters } from "./kernel.ts";

/** A tensor in host memory. Strides count elements, and are row-major if left out. */
export interface HostTensor {
  readonly data: ArrayBufferView;
  readonly shape: readonly number[];
  readonly strides?: readonly number[];
}

/** An image in host memory. Rows are packed unless `rowPitch`, in bytes, says otherwise. */
export interface HostImage {
  readonly data: ArrayBufferView;
  readonly width: number;
  readonly height: number;
  readonly rowPitch?: number;
}

/** A scalar, a flat array, a tensor or an image. One object given for two parameters is the very same view. */
export type HostArgument = number | bigint | boolean | ArrayBufferView | HostTensor | HostImage;

/** What a backend would get for a launch, with views of the arguments' data in place of its own memory. */
export interface LoweredLaunch<Program = KernelProgram> {
  /** A kernel that writes nothing has an empty body. */
  readonly program: Program;
  readonly launch: Required<InterpretedLaunch>;
}

function bytesOf(argument: unknown, name: string): Uint8Array {
  return checkBytes(ArrayBuffer.isView(argument) ? argument : Object(argument).data, `the data of ${name}`);
}

function bind(parameter: ParameterDefinition, argument: unknown): BoundArgument {
  const { kind, name } = parameter;
  if (kind === "scalar") return checkScalar(parameter.type, argument, name);
  const { byteLength } = bytesOf(argument, name);
  if (kind === "image") {
    const { width, height, rowPitch = width * PIXEL_LAYOUTS[parameter.format].bytes } = argument as HostImage;
    return { width, height, rowPitch };
  }
  const { shape = [byteLength / DTYPE_TRAITS[parameter.dtype].bytes], strides } = argument as Partial<HostTensor>;
  if (shape.length !== parameter.rank) throw invalid(`the shape of ${name}`, `of rank ${parameter.rank}`, shape);
  return { shape, strides: strides ?? shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1)) };
}

interface LoweringOptions extends KernelFeatures {
  readonly nativeImages?: boolean;
  /**
   * Keeps ranges, atomics and functions as they were written, so that `interpret` is an oracle for core's schedules
   * too. It runs the steps of a range in a shuffled order. Nothing else can run such a program.
   */
  readonly forInterpreter?: boolean;
}

/**
 * Lowers a traced kernel as `stream.launch` would for a backend with these features, but always to one program. It is
 * for tests, and leaves `print` out: it verifies the IR after every pass, and trusts the grid and the layouts. `interpret(program, launch)` then
 * changes the arguments' data in place. With features that ask for one, name `ExtendedProgram` as the type argument.
 */
export function lowerLaunch<Program extends ExtendedProgram = KernelProgram>(
  kernel: Kernel<KernelParameters>,
  grid: readonly number[],
  args: Readonly<Record<string, HostArgument>>,
  features: LoweringOptions = {},
): LoweredLaunch<NoInfer<Program>> {
  const { launchable } = definitionOf(kernel);
  const { name, parameters, nativePlatforms } = launchable;
  if (nativePlatforms) throw invalid("kernel", "a traced kernel, not a native one", kernel);
  const given = parameters.map((parameter) => args[parameter.name]);
  const bound = {
    grid,
    args: parameters.map((parameter, position) => bind(parameter, given[position])),
    aliases: given.map((argument, position) => (typeof argument === "object" ? given.indexOf(argument) : position)),
  };
  const bytesAt = (position: number) => bytesOf(given[position], name);
  const target: KernelTarget = {
    platform: "of lowerLaunch",
    nativeImages: false,
    ...features,
    singleStage: true,
    afterPass: verify,
    addressOf: (argument) => bytesAt(bound.args.indexOf(argument)).byteOffset,
  };
  const {
    stages: [stage],
    temporaries,
  } = launchable.variantFor(target, bound) as Variant;
  const arrayOf = (source: ArraySource): Uint8Array => {
    if (typeof source === "number") return bytesAt(source);
    return "bytes" in source ? source.bytes : new Uint8Array(temporaries[source.temporary]?.(bound) ?? 0);
  };
  const imageAt = (position: number): InterpretedImage => ({
    ...(bound.args[position] as ImageLayout),
    bytes: bytesAt(position),
  });
  const empty = { name, gridRank: grid.length, arrays: [], images: [], scalars: [], uniforms: [], body: [] };
  return {
    program: (stage?.program ?? empty) as ExtendedProgram as Program,
    launch: {
      grid: stage?.grid?.(bound) ?? grid,
      arrays: stage?.arrays.map(arrayOf) ?? [],
      images: stage?.images.map(imageAt) ?? [],
      scalars: stage?.scalars(bound) ?? [],
    },
  };
}
