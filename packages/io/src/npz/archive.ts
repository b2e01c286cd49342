// The members of a .npz archive, as readers.

import { HalyardError } from "@halyard/core";
import type { FileEntry } from "@zip.js/zip.js";
import { malformed, quoted, wrapped } from "../errors.ts";
import { checkLimit } from "../limits.ts";
import { readOpening, wrongKind } from "../source/diagnosis.ts";
import { type Reader, readPart } from "../source/reader.ts";
import { loadZip, MEMBER_ENDING } from "./zip.ts";

const STORED = 0;
const DEFLATED = 8;
/** No deflate stream expands by more. */
const MAX_DEFLATE_RATIO = 1032;

/** The members by array name, their sizes checked against the archive's. */
export async function listMembers(reader: Reader): Promise<Map<string, FileEntry>> {
  const opening = await readOpening(reader);
  if (new TextDecoder().decode(opening.subarray(0, 2)) !== "PK") {
    throw wrongKind(reader, opening, "a .npz file", "it does not start as a zip archive does");
  }
  const zip = await loadZip();
  const source = Object.assign(new zip.Reader(undefined), {
    size: reader.byteLength,
    readUint8Array(byteOffset: number, byteLength: number) {
      const start = Math.min(Math.max(byteOffset, 0), reader.byteLength);
      return readPart(reader, start, Math.min(byteLength, reader.byteLength - start), "a part of the archive");
    },
  });
  // Names never become paths here, so any will do.
  const archive = new zip.ZipReader(source, { useWebWorkers: false, checkCrc32: true, filenameValidation: "tolerant" });
  const members = new Map<string, FileEntry>();
  let otherFile: string | undefined;
  let entries = 0;
  let packedBytes = 0;
  try {
    for await (const entry of archive.getEntriesGenerator()) {
      checkLimit(reader.name, ++entries, "tensors");
      if (entry.directory) continue;
      // NumPy leaves other members alone. A file manager on macOS adds a shadow of each, with the same ending.
      if (!entry.filename.endsWith(MEMBER_ENDING) || /^__MACOSX\/(.*\/)?\._/.test(entry.filename)) {
        if (!otherFile?.endsWith(".pkl")) otherFile = entry.filename;
        continue;
      }
      const name = checkMember(reader.name, entry);
      if (members.has(name)) throw malformed(reader.name, `it holds ${quoted(entry.filename)} twice`);
      members.set(name, entry);
      packedBytes += entry.compressedSize;
    }
  } catch (error) {
    throw wrapped(error, "MALFORMED_FILE", `${reader.name}: the zip archive is truncated or damaged`);
  }
  if (members.size === 0 && otherFile !== undefined) {
    const hint = otherFile.endsWith(".pkl") ? "; it looks like a PyTorch checkpoint" : "";
    throw malformed(reader.name, `not a .npz file: it holds ${quoted(otherFile)}, and no .npy file${hint}`);
  }
  if (packedBytes <= reader.byteLength) return members;
  throw malformed(reader.name, `its members claim ${packedBytes} bytes, but it has ${reader.byteLength}`);
}

function checkMember(where: string, entry: FileEntry): string {
  const { filename, compressionMethod, compressedSize, uncompressedSize } = entry;
  const member = `its member ${quoted(filename)}`;
  if (entry.encrypted || (compressionMethod !== STORED && compressionMethod !== DEFLATED)) {
    const how = entry.encrypted ? "encrypted" : `compressed by method ${compressionMethod}`;
    throw new HalyardError("UNSUPPORTED", `${where}: ${member} is ${how}, and not stored or deflated`);
  }
  if (uncompressedSize > compressedSize * (compressionMethod === STORED ? 1 : MAX_DEFLATE_RATIO)) {
    throw malformed(where, `${member} claims ${uncompressedSize} bytes, which ${compressedSize} cannot hold`);
  }
  return filename.slice(0, -MEMBER_ENDING.length);
}

/** A member that is being unpacked. Its reads must go from front to back, with no gaps. */
export interface Member extends Reader {
  /** Unpacks what is left, and checks the checksum. `check` is called between chunks, and may throw to stop. */
  verify(check: () => void): Promise<void>;
}

/** Unpacks as much of the member as `use` reads. */
export async function withMember<T>(where: string, entry: FileEntry, use: (member: Member) => Promise<T>): Promise<T> {
  const name = `${where}, member ${quoted(entry.filename)}`;
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const chunks = readable.getReader();
  let damage: HalyardError | undefined;
  const unpacked = entry.getData(writable, { preventClose: true }).then(
    () => writable.close().catch(() => {}),
    (error) => {
      damage = wrapped(error, "MALFORMED_FILE", `${name}: it is damaged`);
      return chunks.cancel().catch(() => {});
    },
  );
  let rest: Uint8Array = new Uint8Array(0);
  const nextChunk = (): Promise<Uint8Array | undefined> =>
    chunks.read().then(
      ({ value }) => value,
      () => undefined,
    );
  const fill = async (into: Uint8Array): Promise<void> => {
    for (let done = 0; done < into.length; ) {
      const chunk = rest.length > 0 ? rest : await nextChunk();
      if (chunk === undefined) throw await unpacked.then(() => damage ?? malformed(name, "it ends early"));
      const part = chunk.subarray(0, into.length - done);
      into.set(part, done);
      done += part.length;
      rest = chunk.subarray(part.length);
    }
  };
  let lastRead = Promise.resolve();
  const read: Reader["read"] = (_, into) => {
    lastRead = lastRead.then(() => fill(into));
    return lastRead;
  };
  const verify: Member["verify"] = async (check) => {
    while (await nextChunk()) check();
    await unpacked;
    if (damage !== undefined) throw damage;
  };
  try {
    return await use({ name, byteLength: entry.uncompressedSize, read, verify });
  } finally {
    await Promise.allSettled([chunks.cancel(), unpacked]);
  }
}
