import { checkChoice, checkFlag, checkSize, invalid } from "../base/checks.ts";
import { checkDType, type DType } from "../base/dtype.ts";
import { HalyardError } from "../base/error.ts";
import { IMAGE_FORMATS, type ImageFormat } from "../base/image-format.ts";
import { MAX_RANK } from "../base/layout.ts";
import type { ValueType } from "../ir/program.ts";
import { VALUE_TYPES } from "../ir/types.ts";
import type { MemoryDefinition, ParameterDefinition } from "./launchable.ts";

/** For each dimension, a fixed size, or a name. Sizes of one name must be equal across a launch's arguments. */
export type DeclaredShape = readonly (string | number)[];

/** Declares an array: see `input` and `output`. */
export interface ArrayParameter<D extends DType, Writable extends boolean, Rank extends number = number> {
  /** The type of its elements. */
  readonly dtype: D;
  /** True for an `output`. */
  readonly writable: Writable;
  /** How many indices it takes; 1 if left out. */
  readonly rank?: Rank;
  /** Its sizes, if they were declared. */
  readonly shape?: DeclaredShape;
}

/** What declaring the rank R gives or, unless S is never, the shape S. R stays out of the test, so it may be generic. */
type Declared<D extends DType, W extends boolean, R extends number, S extends DeclaredShape> = [S] extends [never]
  ? ArrayParameter<D, W, R>
  : ArrayParameter<D, W, S["length"]> & { readonly shape: Readonly<S> };

/** Declares an image: see `inputImage` and `outputImage`. */
export interface ImageParameter<Writable extends boolean> {
  /** The format that its argument must have. */
  readonly format: ImageFormat;
  /** True for an `outputImage`. */
  readonly writable: Writable;
}

/** A kernel's parameters by name. A ValueType declares a scalar. */
export type KernelParameters = Record<string, ValueType | ArrayParameter<DType, boolean> | ImageParameter<boolean>>;

function checkDeclaredSize(size: unknown): string | number {
  if (typeof size === "string" && size !== "") return size;
  if (typeof size === "number" && size >= 0 && (size | 0) === size) return size | 0;
  throw invalid("each size of a shape", "a name, or a whole number from 0 to 2^31 - 1", size);
}

function arrayParameter(dtype: DType, writable: boolean, dimensions: number | DeclaredShape = 1) {
  const rank = Array.isArray(dimensions) ? dimensions.length : checkSize(dimensions, "rank");
  if (rank > MAX_RANK) {
    throw new HalyardError("LIMIT_EXCEEDED", `an array may have rank ${MAX_RANK} at most, but rank is ${rank}`);
  }
  const shape = Array.isArray(dimensions) ? Object.freeze(Array.from(dimensions, checkDeclaredSize)) : undefined;
  return Object.freeze({ dtype: checkDType(dtype), writable, rank, ...(shape && { shape }) });
}

function imageParameter<W extends boolean>(format: ImageFormat, writable: W): ImageParameter<W> {
  return Object.freeze({ format: checkChoice(format, IMAGE_FORMATS, "format"), writable });
}

/**
 * Declares an array that a kernel reads. Its argument is a tensor of that dtype and that rank or shape, with any
 * strides. In a shape such as `["n", 3]`, a number is a fixed size, and sizes of one name must be equal in all
 * arguments. Rank 1, the default, also takes a buffer or any contiguous tensor as a flat array.
 */
export function input<D extends DType, R extends number = 1, const S extends DeclaredShape = never>(
  dtype: D,
  rankOrShape?: R | readonly [...S],
): Declared<D, false, NoInfer<R>, NoInfer<S>> {
  return arrayParameter(dtype, false, rankOrShape) as Declared<D, false, NoInfer<R>, NoInfer<S>>;
}

/**
 * Declares an array that a kernel writes and may read. See `input`. Elements that it does not set keep their values.
 */
export function output<D extends DType, R extends number = 1, const S extends DeclaredShape = never>(
  dtype: D,
  rankOrShape?: R | readonly [...S],
): Declared<D, true, NoInfer<R>, NoInfer<S>> {
  return arrayParameter(dtype, true, rankOrShape) as Declared<D, true, NoInfer<R>, NoInfer<S>>;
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
    : { kind: "array", ...access, ...arrayParameter(parameter.dtype, writable, parameter.shape ?? parameter.rank) };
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

/** For each dimension of an array or an image, its size if the declaration fixes that. */
export function fixedSizesOf(definition: MemoryDefinition): (number | undefined)[] {
  if (definition.kind === "image") return [undefined, undefined];
  const { rank, shape } = definition;
  return Array.from({ length: rank }, (_, axis) => (typeof shape?.[axis] === "number" ? shape[axis] : undefined));
}
