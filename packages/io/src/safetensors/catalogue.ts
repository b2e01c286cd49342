// Which tensors a safetensors source has and where they lie, whether it is one file or an index of shards.

import { HalyardError } from "@halyard/core";
import { siblingOf } from "#files";
import { invalid, malformed, quoted, wrapped } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import type { Entry } from "../listing.ts";
import { chosen, type NameOptions } from "../load/names.ts";
import { readOpening } from "../source/diagnosis.ts";
import { type Reader, readPart } from "../source/reader.ts";
import { type Source, withReader } from "../source/source.ts";
import { type Header, readHeader } from "./header.ts";
import { isObject, parseObject } from "./json.ts";

/** How to find the shards of a `*.index.json`. */
export interface ShardOptions {
  /** Gives the shard with that file name. For an index that is a path, the default looks in its folder. */
  resolveShard?: (name: string) => Source | Promise<Source>;
}

/** The chosen tensors of one file. */
export interface Shard {
  readonly source: Source;
  readonly name: string;
  readonly entries: readonly [name: string, entry: Entry][];
}

export interface Catalogue {
  readonly shards: readonly Shard[];
  readonly metadata: ReadonlyMap<string, string>;
}

interface Index {
  readonly name: string;
  /** The shard of each tensor. */
  readonly shardNames: ReadonlyMap<string, string>;
  readonly metadata: [string, string][];
}

/** A path with an empty part (so an absolute one too), a part "..", a NUL, or a drive or separator of Windows. */
const LEAVES_FOLDER = /(^|\/)(\.\.)?(\/|$)|[\0:\\]/;

/** Reads and checks every header that is needed. `check` is called between files, and may throw to stop. */
export async function readCatalogue(
  source: Source,
  options: ShardOptions & NameOptions,
  check?: () => void,
): Promise<Catalogue> {
  const top = await withReader<Index | (Header & { name: string })>(source, async (reader) => {
    const opening = await readOpening(reader);
    // A header's length may begin with the byte of "{" too, but it ends in zeros, which JSON never holds.
    if (!opening.includes(0) && /^\s*\{/.test(new TextDecoder().decode(opening))) return readIndex(reader);
    return { ...(await readHeader(reader, opening)), name: reader.name };
  });
  if ("entries" in top) {
    return {
      shards: [{ source, name: top.name, entries: chosen(top.name, top.entries, options) }],
      metadata: top.metadata,
    };
  }

  const namesByShard = new Map<string, Set<string>>();
  for (const [name, shard] of chosen(top.name, top.shardNames, options)) {
    namesByShard.set(shard, (namesByShard.get(shard) ?? new Set()).add(name));
  }
  const shards: Shard[] = [];
  const metadata = new Map<string, string>();
  for (const [shardName, names] of namesByShard) {
    check?.();
    const shard = await findShard(source, shardName, options);
    await withReader(shard, async (opened) => {
      const reader = typeof shard === "string" ? opened : { ...opened, name: shardName };
      const header = await readHeader(reader, await readOpening(reader));
      const missing = [...names].find((name) => !header.entries.has(name));
      if (missing !== undefined)
        throw malformed(top.name, `it puts ${quoted(missing)} in ${shardName}, which lacks it`);
      shards.push({
        source: shard,
        name: reader.name,
        entries: [...header.entries].filter(([name]) => names.has(name)),
      });
      for (const [key, value] of header.metadata) metadata.set(key, value);
    });
  }
  return { shards, metadata: new Map([...metadata, ...top.metadata]) };
}

async function readIndex(reader: Reader): Promise<Index> {
  const { name, byteLength } = reader;
  checkLimit(name, byteLength, "bytes of JSON header");
  const { weight_map: shards, metadata } = parseObject(name, await readPart(reader, 0, byteLength, "it"), "the index");
  if (!isObject(shards)) throw malformed(name, "it is JSON, but no index of safetensors shards: it has no weight_map");
  for (const shard of new Set(Object.values(shards))) {
    if (typeof shard === "string" && !LEAVES_FOLDER.test(shard)) continue;
    throw malformed(name, `the shard ${quoted(shard)} is no file inside the index's folder`);
  }
  return {
    name,
    shardNames: new Map(Object.entries(shards) as [string, string][]),
    metadata: Object.entries(isObject(metadata) ? metadata : {}).map(([key, value]) => [
      key,
      typeof value === "string" ? value : JSON.stringify(value),
    ]),
  };
}

async function findShard(index: Source, name: string, { resolveShard }: ShardOptions): Promise<Source> {
  if (resolveShard === undefined && typeof index === "string") return siblingOf(index, name);
  if (typeof resolveShard !== "function")
    throw invalid("resolveShard", "a function, for an index that is not a path", resolveShard);
  try {
    const shard = await resolveShard(name);
    if (shard !== undefined) return shard;
  } catch (error) {
    throw wrapped(error, "INVALID_ARGUMENT", `resolveShard failed for ${quoted(name)}`);
  }
  throw new HalyardError("INVALID_ARGUMENT", `resolveShard has nothing for ${quoted(name)}`);
}
