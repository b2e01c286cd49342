// Brings tensors to the host a piece at a time, as they were when the save was called.
//
// Every read is queued at once, so whatever the program does to the tensors afterwards comes after them. All go to one
// staging array, and a host task between two reads holds the stream until the earlier piece has been taken.

import type { Device, Stream, Tensor } from "@halyard/core";
import { hostArrayType } from "@halyard/core/plugin";
import { byteLengthOf } from "../layout.ts";

const PIECE_BYTES = 8 * 2 ** 20;

interface Piece {
  readonly arrived: Promise<unknown>;
  readonly bytes: Uint8Array;
  release(): void;
}

export class Download {
  /** The pieces of each tensor. */
  readonly #pieces: Piece[][] = [];
  #taken = 0;

  /** Whoever makes one must `end` it. */
  constructor(tensors: readonly Tensor[]) {
    const stagingBytes = Math.min(
      tensors.reduce((most, tensor) => Math.max(most, byteLengthOf(tensor)), 0),
      PIECE_BYTES,
    );
    const transfers = new Map<Device, { stream: Stream; staging: ArrayBuffer }>();
    try {
      for (const tensor of tensors) {
        const { device } = tensor;
        const transfer = transfers.get(device) ?? {
          stream: device.createStream(),
          staging: new ArrayBuffer(stagingBytes),
        };
        transfers.set(device, transfer);
        const pieces: Piece[] = [];
        this.#pieces.push(pieces);
        for (const view of split(tensor)) pieces.push(queue(view, transfer.stream, transfer.staging));
      }
    } catch (error) {
      this.end();
      throw error;
    } finally {
      for (const { stream } of transfers.values()) stream.dispose();
    }
  }

  /** The bytes of the next tensor, in row-major order. Each chunk is the caller's to keep. */
  async *next(): AsyncGenerator<Uint8Array> {
    for (const piece of this.#pieces[this.#taken++] ?? []) {
      await piece.arrived;
      const chunk = piece.bytes.slice();
      piece.release();
      if (chunk.length > 0) yield chunk;
    }
  }

  /** Lets the streams run out. */
  end(): void {
    for (const piece of this.#pieces.flat()) piece.release();
  }
}

function queue(view: Tensor, stream: Stream, staging: ArrayBuffer): Piece {
  const arrived = view.read({ stream, into: new (hostArrayType(view.dtype))(staging, 0, view.size) });
  // It is awaited only in its turn, and never if an earlier piece fails.
  arrived.catch(() => {});
  let release = (): void => {};
  const taken = new Promise<void>((resolve) => {
    release = resolve;
  });
  stream.enqueue(() => taken);
  return { arrived, bytes: new Uint8Array(staging, 0, byteLengthOf(view)), release };
}

/** Views of at most PIECE_BYTES that hold the tensor's elements in row-major order. */
function* split(tensor: Tensor): Generator<Tensor> {
  const byteLength = byteLengthOf(tensor);
  if (byteLength <= PIECE_BYTES) {
    yield tensor;
    return;
  }
  const axis = tensor.shape.findIndex((size) => size > 1);
  const size = tensor.shape[axis] as number;
  const step = Math.max(Math.floor(PIECE_BYTES / (byteLength / size)), 1);
  for (let start = 0; start < size; start += step) yield* split(tensor.slice(axis, start, start + step));
}
