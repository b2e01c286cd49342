import type { Tensor } from "@halyard/core";
import { quoted } from "../errors.ts";
import { byteLengthOf } from "../layout.ts";
import { listingOf, type TensorListing } from "../listing.ts";
import { Loader, type LoadOptions, type StoredTensor, type TensorFile, tensorFile } from "../load/loader.ts";
import { loadable, type NameOptions } from "../load/names.ts";
import { type Source, withReader } from "../source/source.ts";
import { readCatalogue, type Shard, type ShardOptions } from "./catalogue.ts";

/** Reads only the headers of a safetensors file, or of the shards of a `*.index.json`. */
export async function listSafetensors(source: Source, options?: ShardOptions): Promise<TensorListing> {
  const { shards, metadata } = await readCatalogue(source, { resolveShard: options?.resolveShard });
  return listingOf(
    shards.flatMap((shard) => shard.entries),
    metadata,
  );
}

/** Loads a safetensors file, or the shards of a `*.index.json`. Every header is checked before any tensor is made. */
export function loadSafetensors(
  source: Source,
  options: LoadOptions & NameOptions & ShardOptions,
): Promise<TensorFile> {
  return Loader.run(options, async (loader) => {
    const { shards, metadata } = await readCatalogue(source, options, () => loader.check());
    const plans = shards.map((shard) => ({ source: shard.source, stored: storedTensorsOf(shard, options) }));
    loader.begin(plans.flatMap((plan) => plan.stored).reduce((total, stored) => total + byteLengthOf(stored), 0));
    const loaded: [string, Tensor][][] = [];
    for (const plan of plans) loaded.push(await withReader(plan.source, (reader) => loader.load(reader, plan.stored)));
    return tensorFile(loaded.flat(), metadata);
  });
}

function storedTensorsOf({ name: file, entries }: Shard, options: NameOptions): StoredTensor[] {
  return entries.flatMap(([name, entry]) => loadable(`${file}, tensor ${quoted(name)}`, name, entry, options) ?? []);
}
