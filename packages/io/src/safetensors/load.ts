import { HalyardError, type Tensor } from "@halyard/core";
import { quoted } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import { Loader, type LoadOptions, type StoredTensor, type TensorFile, tensorFile } from "../load/loader.ts";
import type { NameOptions } from "../load/names.ts";
import { type Source, withReader } from "../source/source.ts";
import { readCatalogue, type Shard, type ShardOptions } from "./catalogue.ts";
import type { TensorDescription } from "./header.ts";

/** What a safetensors file holds. */
export interface TensorListing {
  readonly tensors: ReadonlyMap<string, TensorDescription>;
  readonly metadata: ReadonlyMap<string, string>;
}

/** Reads only the headers of a safetensors file, or of the shards of a `*.index.json`. */
export async function listSafetensors(source: Source, options?: ShardOptions): Promise<TensorListing> {
  const { shards, metadata } = await readCatalogue(source, { resolveShard: options?.resolveShard });
  const entries = shards.flatMap((shard) => shard.entries);
  return {
    tensors: new Map(entries.map(([name, { byteOffset: _, ...description }]) => [name, description])),
    metadata,
  };
}

/** Loads a safetensors file, or the shards of a `*.index.json`. Every header is checked before any tensor is made. */
export function loadSafetensors(
  source: Source,
  options: LoadOptions & NameOptions & ShardOptions,
): Promise<TensorFile> {
  return Loader.run(options, async (loader) => {
    const { shards, metadata } = await readCatalogue(source, options, () => loader.check());
    const plans = shards.map((shard) => ({ source: shard.source, stored: storedTensorsOf(shard) }));
    loader.begin(shards.flatMap((shard) => shard.entries).reduce((total, [, entry]) => total + entry.byteLength, 0));
    const loaded: [string, Tensor][][] = [];
    for (const plan of plans) loaded.push(await withReader(plan.source, (reader) => loader.load(reader, plan.stored)));
    return tensorFile(loaded.flat(), metadata);
  });
}

function storedTensorsOf(shard: Shard): StoredTensor[] {
  return shard.entries.map(([name, { dtype, fileDType, shape, byteOffset }]) => {
    const where = `${shard.name}, tensor ${quoted(name)}`;
    checkLimit(where, shape.length, "dimensions");
    if (dtype !== undefined) return { name, dtype, shape, byteOffset };
    const problem = `Halyard has no dtype for ${quoted(fileDType)}; the option names loads the other tensors`;
    throw new HalyardError("UNSUPPORTED", `${where}: ${problem}`);
  });
}
