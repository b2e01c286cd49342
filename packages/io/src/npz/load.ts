import type { Tensor } from "@halyard/core";
import { type Entry, listingOf, type TensorListing } from "../listing.ts";
import { Loader, type LoadOptions, type TensorFile, tensorFile } from "../load/loader.ts";
import { chosen, loadable, type NameOptions } from "../load/names.ts";
import { readHeader } from "../npy/header.ts";
import { type Source, withReader } from "../source/source.ts";
import { listMembers, withMember } from "./archive.ts";

/** Reads only the header of each array in an archive, so it checks no checksum. Its metadata is empty. */
export function listNpz(source: Source): Promise<TensorListing> {
  return withReader(source, async (reader) => {
    const entries: [string, Entry][] = [];
    for (const [name, packed] of await listMembers(reader)) {
      entries.push([name, await withMember(reader.name, packed, readHeader)]);
    }
    return listingOf(entries, new Map());
  });
}

/** Loads an archive of `numpy.savez` or `numpy.savez_compressed`. Its metadata is empty. */
export function loadNpz(source: Source, options: LoadOptions & NameOptions): Promise<TensorFile> {
  return Loader.run(options, (loader) =>
    withReader(source, async (reader) => {
      const members = chosen(reader.name, await listMembers(reader), options);
      loader.begin(members.reduce((total, [, packed]) => total + packed.uncompressedSize, 0));
      const loaded: [string, Tensor][] = [];
      for (const [name, packed] of members) {
        await withMember(reader.name, packed, async (member) => {
          const stored = loadable(member.name, name, await readHeader(member), options);
          loader.advance(stored?.byteOffset ?? member.byteLength);
          if (stored !== undefined) loaded.push(...(await loader.load(member, [stored])));
          // A skipped member too, since damage to a header can make its dtype look like one that Halyard lacks.
          await member.verify(() => loader.check());
        });
      }
      return tensorFile(loaded, new Map());
    }),
  );
}
