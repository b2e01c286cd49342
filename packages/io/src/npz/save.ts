import { invalid } from "../errors.ts";
import { byteLengthOf } from "../layout.ts";
import { encodeHeader } from "../npy/header.ts";
import { type Destination, type Encoding, encode, save, streamOf } from "../save/destination.ts";
import type { Download } from "../save/download.ts";
import { checkNamed, type NamedTensors } from "../save/named.ts";
import { loadZip, MEMBER_ENDING } from "./zip.ts";

/** How to write an archive. */
export interface NpzOptions {
  /** Deflates the members, as `numpy.savez_compressed` does. */
  compress?: boolean;
}

interface Member {
  readonly filename: string;
  readonly header: Uint8Array;
  readonly byteLength: number;
}

function npz(named: NamedTensors, options: NpzOptions | undefined): Encoding {
  const entries = checkNamed(named);
  const members = entries.map(([name, tensor]): Member => {
    if (name.includes("\0")) throw invalid("a name", "free of NUL, where Python would cut it", name);
    const header = encodeHeader(tensor);
    return { filename: name + MEMBER_ENDING, header, byteLength: header.length + byteLengthOf(tensor) };
  });
  return {
    tensors: entries.map(([, tensor]) => tensor),
    async *chunks(download) {
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      const chunks = readable.getReader();
      const written = writeArchive(writable, members, download, options?.compress === true);
      written.catch(() => chunks.cancel().catch(() => {}));
      try {
        for (let next = await chunks.read(); !next.done; next = await chunks.read()) yield next.value;
        await written;
      } finally {
        await Promise.allSettled([chunks.cancel(), written]);
      }
    },
  };
}

async function writeArchive(
  writable: WritableStream<Uint8Array>,
  members: readonly Member[],
  download: Download,
  compress: boolean,
): Promise<void> {
  const { ZipWriter } = await loadZip();
  // A fixed date, so that equal tensors give equal files.
  const lastModDate = new Date(1980, 0, 1);
  const archive = new ZipWriter(writable, {
    useWebWorkers: false,
    extendedTimestamp: false,
    lastModDate,
    ...(!compress && { level: 0 }),
  });
  async function* contents(header: Uint8Array): AsyncGenerator<Uint8Array> {
    yield header;
    yield* download.next();
  }
  for (const { filename, header, byteLength } of members) {
    await archive.add(filename, { readable: streamOf(contents(header)), size: byteLength } as {
      readable: ReadableStream;
    });
  }
  await archive.close();
}

/** Saves an archive that `numpy.load` reads, with each tensor in row-major order. */
export async function saveNpz(destination: Destination, tensors: NamedTensors, options?: NpzOptions): Promise<void> {
  await save(destination, npz(tensors, options));
}

/** The bytes that `saveNpz` would write. */
export async function encodeNpz(tensors: NamedTensors, options?: NpzOptions): Promise<Uint8Array<ArrayBuffer>> {
  return encode(npz(tensors, options));
}
