import type { Tensor } from "@halyard/core";
import { quoted } from "../errors.ts";
import { byteLengthOf } from "../layout.ts";
import { Loader, type LoadOptions, tensorFile } from "../load/loader.ts";
import { chosen, loadable, type NameOptions } from "../load/names.ts";
import { type Source, withReader } from "../source/source.ts";
import { readHeader } from "./header.ts";

/** A loaded GGUF file. It owns its tensors: disposing it disposes them all. */
export interface GgufFile extends Disposable {
  /** The loaded tensors, by name. */
  readonly tensors: ReadonlyMap<string, Tensor>;
  /** Each tensor's type, such as "Q8_0", and its shape in values. */
  readonly layouts: ReadonlyMap<string, { type: string; shape: readonly number[] }>;
  /** Numbers, bigints for 64-bit integers, booleans, strings, and arrays of those. */
  readonly metadata: ReadonlyMap<string, unknown>;
  /** Disposes all of its tensors. */
  dispose(): void;
}

/**
 * Loads a GGUF file of version 2 or 3. Shapes are row-major. A quantised tensor comes as its own bytes: uint8 of shape
 * [...rows, blocks, bytes of a block].
 */
export function loadGguf(source: Source, options: LoadOptions & NameOptions): Promise<GgufFile> {
  return Loader.run(options, (loader) =>
    withReader(source, async (reader) => {
      const { entries, metadata } = await readHeader(reader);
      const wanted = chosen(reader.name, entries, options);
      const stored = wanted.flatMap(
        ([name, entry]) => loadable(`${reader.name}, tensor ${quoted(name)}`, name, entry, options) ?? [],
      );
      loader.begin(stored.reduce((total, each) => total + byteLengthOf(each), 0));
      const layouts = wanted
        .filter(([, { dtype }]) => dtype !== undefined)
        .map(([name, { fileDType, valueShape }]) => [name, { type: fileDType, shape: valueShape }] as const);
      return { ...tensorFile(await loader.load(reader, stored), new Map()), layouts: new Map(layouts), metadata };
    }),
  );
}
