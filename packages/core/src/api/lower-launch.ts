// Lowers a launch with no device, so that a compiler can be tested on its own and against the interpreter.

import { checkBytes, invalid } from "../base/checks.ts";
import { DTYPE_TRAITS } from "../base/dtype.ts";
import { PIXEL_LAYOUTS } from "../base/image-format.ts";
import type { BoundArgument, ImageLayout, ParameterDefinition } from "../compiler/launchable.ts";
import { checkScalar } from "../compiler/scalar.ts";
import type { KernelFeatures } from "../contract/kernel.ts";
import type { InterpretedImage, InterpretedLaunch } from "../ir/interpreter.ts";
import type { KernelProgram } from "../ir/program.ts";
import { type Kernel, type KernelParameters, launchableOf } from "./kernel.ts";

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
export interface LoweredLaunch {
  /** A kernel that writes nothing has an empty body. */
  readonly program: KernelProgram;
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

/**
 * Lowers a recorded kernel as `stream.launch` would, for a backend with these features. It is for tests, and trusts
 * the grid and the layouts. `interpret(program, launch)` then changes the arguments' data in place.
 */
export function lowerLaunch(
  kernel: Kernel<KernelParameters>,
  grid: readonly number[],
  args: Readonly<Record<string, HostArgument>>,
  features: KernelFeatures & { readonly nativeImages?: boolean } = {},
): LoweredLaunch {
  const launchable = launchableOf(kernel);
  const { name, parameters, nativePlatforms } = launchable;
  if (nativePlatforms) throw invalid("kernel", "a recorded kernel, not a native one", kernel);
  const given = parameters.map((parameter) => args[parameter.name]);
  const bound = {
    grid,
    args: parameters.map((parameter, position) => bind(parameter, given[position])),
    aliases: given.map((argument, position) => (typeof argument === "object" ? given.indexOf(argument) : position)),
  };
  const target = { platform: "", nativeImages: false, float16: false, fastCompile: false, ...features };
  const variant = launchable.variantFor(target, bound);
  const bytesAt = (position: number) => bytesOf(given[position], name);
  const imageAt = (position: number): InterpretedImage => ({
    ...(bound.args[position] as ImageLayout),
    bytes: bytesAt(position),
  });
  const empty = { name, gridRank: grid.length, arrays: [], images: [], scalars: [], uniforms: [], body: [] };
  return {
    program: (variant.program ?? empty) as KernelProgram,
    launch: {
      grid,
      arrays: variant.arrayParameters.map(bytesAt),
      images: variant.imageParameters.map(imageAt),
      scalars: variant.scalars(bound),
    },
  };
}
