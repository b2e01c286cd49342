import { checkChoice, checkFlag, checkSize, invalid } from "../base/checks.ts";
import { checkDType, type DType } from "../base/dtype.ts";
import { HalyardError } from "../base/error.ts";
import { IMAGE_FORMATS, type ImageFormat } from "../base/image-format.ts";
import type { ValueType } from "../ir/program.ts";
import { VALUE_TYPES } from "../ir/types.ts";
import type { ParameterDefinition } from "./launchable.ts";

const MAX_RANK = 8;

/** Declares an array: see `input` and `output`. */
export interface ArrayParameter<D extends DType, Writable extends boolean, Rank extends number = number> {
  readonly dtype: D;
  readonly writable: Writable;
  /** How many indices it takes; 1 if left out. */
  readonly rank?: Rank;
}

/** Declares an image: see `inputImage` and `outputImage`. */
export interface ImageParameter<Writable extends boolean> {
  readonly format: ImageFormat;
  readonly writable: Writable;
}

/** A kernel's parameters by name. A ValueType declares a scalar. */
export type KernelParameters = Record<string, ValueType | ArrayParameter<DType, boolean> | ImageParameter<boolean>>;

function arrayParameter<D extends DType, W extends boolean, R extends number>(dtype: D, writable: W, rank = 1 as R) {
  if (checkSize(rank, "rank") > MAX_RANK) {
    throw new HalyardError("LIMIT_EXCEEDED", `an array may have rank ${MAX_RANK} at most, but rank is ${rank}`);
  }
  return Object.freeze({ dtype: checkDType(dtype), writable, rank });
}

function imageParameter<W extends boolean>(format: ImageFormat, writable: W): ImageParameter<W> {
  return Object.freeze({ format: checkChoice(format, IMAGE_FORMATS, "format"), writable });
}

/** Takes a tensor of that rank with any strides. Rank 1, the default, also takes a buffer or any contiguous tensor, flat. */
export function input<D extends DType, R extends number = 1>(dtype: D, rank?: R): ArrayParameter<D, false, NoInfer<R>> {
  return arrayParameter(dtype, false, rank);
}

/** As `input`, and writable too. Elements that the kernel does not set keep their values. */
export function output<D extends DType, R extends number = 1>(dtype: D, rank?: R): ArrayParameter<D, true, NoInfer<R>> {
  return arrayParameter(dtype, true, rank);
}

/** Takes an image of that format, to read. */
export function inputImage(format: ImageFormat): ImageParameter<false> {
  return imageParameter(format, false);
}

/** Takes an image of that format, to write. Pixels that the kernel does not set keep their values. */
export function outputImage(format: ImageFormat): ImageParameter<true> {
  return imageParameter(format, true);
}

function definitionOf(name: string, parameter: KernelParameters[string]): ParameterDefinition {
  if (typeof parameter === "string") {
    return { kind: "scalar", name, type: checkChoice(parameter, VALUE_TYPES, `the type of the scalar ${name}`) };
  }
  if (typeof parameter !== "object" || parameter === null || !("writable" in parameter)) {
    throw invalid(`parameter ${name}`, "a type's name, input(), output(), inputImage() or outputImage()", parameter);
  }
  const writable = checkFlag(parameter.writable, `${name}.writable`);
  const access = { name, reads: true, writes: writable };
  return "format" in parameter
    ? { kind: "image", ...access, ...imageParameter(parameter.format, writable) }
    : { kind: "array", ...access, ...arrayParameter(parameter.dtype, writable, parameter.rank) };
}

/** Checks a user's parameters. Each is taken to be read, and written if it is writable. */
export function definitionsOf(parameters: KernelParameters): ParameterDefinition[] {
  if (typeof parameters !== "object" || parameters === null || Array.isArray(parameters)) {
    throw invalid("parameters", "an object", parameters);
  }
  return Object.entries(parameters).map(([name, parameter]) => definitionOf(name, parameter));
}

/** The dtypes that a device needs to take these parameters. */
export function dtypesOf(definitions: readonly ParameterDefinition[]): Set<DType> {
  const dtypes = new Set<DType>();
  for (const definition of definitions) {
    if (definition.kind === "array") dtypes.add(definition.dtype);
    else if (definition.kind === "scalar" && definition.type.endsWith("64")) dtypes.add(definition.type);
  }
  return dtypes;
}
