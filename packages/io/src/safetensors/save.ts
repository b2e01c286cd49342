import { dtypeInfo } from "@halyard/core";
import { invalid, quoted } from "../errors.ts";
import { byteLengthOf } from "../layout.ts";
import { checkLimit } from "../limits.ts";
import { type Destination, type Encoding, encode, save } from "../save/destination.ts";
import { checkNamed, checkText, entriesOf, type NamedTensors } from "../save/named.ts";
import { FILE_DTYPES } from "./dtypes.ts";
import { LENGTH_BYTES, METADATA_KEY } from "./header.ts";

/** How to write a safetensors file. */
export interface SafetensorsOptions {
  /** Strings to store beside the tensors. */
  metadata?: ReadonlyMap<string, string> | Readonly<Record<string, string>>;
}

function safetensors(named: NamedTensors, options: SafetensorsOptions | undefined): Encoding {
  // With the widest first and a padded header, every tensor starts on a multiple of its element's size.
  const entries = checkNamed(named).sort(([, a], [, b]) => dtypeInfo(b.dtype).bytes - dtypeInfo(a.dtype).bytes);
  const metadata = entriesOf(options?.metadata ?? {}, "metadata");
  for (const [key, value] of metadata) checkText(value, `the metadata ${quoted(key)}`);
  const fields: [string, unknown][] = metadata.length > 0 ? [[METADATA_KEY, Object.fromEntries(metadata)]] : [];
  let end = 0;
  for (const [name, tensor] of entries) {
    if (name === METADATA_KEY)
      throw invalid("a tensor's name", `other than ${METADATA_KEY}, which the format reserves`, name);
    const start = end;
    end += byteLengthOf(tensor);
    fields.push([name, { dtype: FILE_DTYPES[tensor.dtype], shape: tensor.shape, data_offsets: [start, end] }]);
  }
  const json = new TextEncoder().encode(JSON.stringify(Object.fromEntries(fields)));
  const headerBytes = Math.ceil(json.length / 8) * 8;
  checkLimit("the file to save", headerBytes, "bytes of JSON header");
  const header = new Uint8Array(LENGTH_BYTES + headerBytes).fill(" ".charCodeAt(0));
  new DataView(header.buffer).setBigUint64(0, BigInt(headerBytes), true);
  header.set(json, LENGTH_BYTES);
  return {
    tensors: entries.map(([, tensor]) => tensor),
    async *chunks(download) {
      yield header;
      for (const _ of entries) yield* download.next();
    },
  };
}

/** Saves a safetensors file, with each tensor in row-major order. */
export async function saveSafetensors(
  destination: Destination,
  tensors: NamedTensors,
  options?: SafetensorsOptions,
): Promise<void> {
  await save(destination, safetensors(tensors, options));
}

/** The bytes that `saveSafetensors` would write. */
export async function encodeSafetensors(
  tensors: NamedTensors,
  options?: SafetensorsOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  return encode(safetensors(tensors, options));
}
