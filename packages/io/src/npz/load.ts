import type { Tensor } from "@halyard/core";
import { Loader, type LoadOptions, type TensorFile, tensorFile } from "../load/loader.ts";
import { chosen, type NameOptions } from "../load/names.ts";
import { readHeader } from "../npy/header.ts";
import { type Source, withReader } from "../source/source.ts";
import { listMembers, withMember } from "./archive.ts";

/** Loads an archive of `numpy.savez` or `numpy.savez_compressed`. Its metadata is empty. */
export function loadNpz(source: Source, options: LoadOptions & NameOptions): Promise<TensorFile> {
  return Loader.run(options, (loader) =>
    withReader(source, async (reader) => {
      const members = chosen(reader.name, await listMembers(reader), options);
      loader.begin(members.reduce((total, [, entry]) => total + entry.uncompressedSize, 0));
      const loaded: [string, Tensor][] = [];
      for (const [name, entry] of members) {
        await withMember(reader.name, entry, async (member) => {
          const stored = await readHeader(member, name);
          loader.advance(stored.byteOffset);
          loaded.push(...(await loader.load(member, [stored])));
        });
      }
      return tensorFile(loaded, new Map());
    }),
  );
}
