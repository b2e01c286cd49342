// What a file's headers say of its tensors, whatever its format.

import { type DType, HalyardError } from "@halyard/core";
import { quoted } from "./errors.ts";

/** What a file says of one tensor. */
export interface TensorDescription {
  /** Undefined where Halyard has no such dtype. */
  readonly dtype: DType | undefined;
  /** The format's own name for it, such as "F8_E4M3" in safetensors or "<f4" in a .npz. */
  readonly fileDType: string;
  /** Its size along each axis. */
  readonly shape: readonly number[];
  /** The size of its elements together. */
  readonly byteLength: number;
}

/** What a file holds. */
export interface TensorListing {
  /** A description of each tensor, by name. */
  readonly tensors: ReadonlyMap<string, TensorDescription>;
  /** The strings that the file stores beside its tensors. */
  readonly metadata: ReadonlyMap<string, string>;
}

/** A description, with all that it takes to read the data. */
export interface Entry extends TensorDescription {
  /** From the start of the file, or of the archive's member. */
  readonly byteOffset: number;
  readonly bigEndian?: boolean;
  readonly columnMajor?: boolean;
  /** Where `dtype` is undefined, what `fileDType` means in words. */
  readonly kind?: string;
}

export function listingOf(entries: readonly [string, Entry][], metadata: ReadonlyMap<string, string>): TensorListing {
  const describe = ({ dtype, fileDType, shape, byteLength }: Entry) => ({ dtype, fileDType, shape, byteLength });
  return { tensors: new Map(entries.map(([name, entry]) => [name, describe(entry)])), metadata };
}

/** The error for an entry without a dtype. */
export function unsupportedDType(where: string, { fileDType, kind }: Entry, remedy: string): HalyardError {
  const dtype = kind === undefined ? quoted(fileDType) : `${quoted(fileDType)} (${kind})`;
  return new HalyardError("UNSUPPORTED", `${where}: Halyard has no dtype for ${dtype}; ${remedy}`);
}
