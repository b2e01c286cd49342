import type { Tensor } from "@halyard/core";
import { replaceFile } from "#files";
import { invalid, wrapped } from "../errors.ts";
import { isInstance } from "../realms.ts";
import { Download } from "./download.ts";

/** A path (in Node), or a stream that is closed at the end and aborted on a failure. */
export type Destination = string | WritableStream<Uint8Array>;

/** A file to write. */
export interface Encoding {
  /** In the order in which `chunks` takes them. */
  readonly tensors: readonly Tensor[];
  chunks(download: Download): AsyncIterable<Uint8Array>;
}

export async function save(destination: Destination, encoding: Encoding): Promise<void> {
  const isPath = typeof destination === "string";
  if (!isPath && !isInstance(destination, WritableStream))
    throw invalid("the destination", "a path or a WritableStream", destination);
  const download = new Download(encoding.tensors);
  try {
    const chunks = encoding.chunks(download);
    await (isPath ? replaceFile(destination, chunks) : streamOf(chunks).pipeTo(destination));
  } catch (error) {
    throw wrapped(error, "EXECUTION_FAILED", `cannot save ${isPath ? destination : "to the stream"}`);
  } finally {
    download.end();
  }
}

export async function encode(encoding: Encoding): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  await save(new WritableStream({ write: (chunk) => void chunks.push(chunk) }), encoding);
  try {
    return new Uint8Array(await new Blob(chunks as BlobPart[]).arrayBuffer());
  } catch (error) {
    throw wrapped(error, "OUT_OF_MEMORY", "the file does not fit in one array; save it to a stream");
  }
}

export function streamOf(chunks: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: async () => void (await iterator.return?.()),
  });
}
