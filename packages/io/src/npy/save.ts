import type { Tensor } from "@halyard/core";
import { type Destination, type Encoding, encode, save } from "../save/destination.ts";
import { checkTensor } from "../save/named.ts";
import { encodeHeader } from "./header.ts";

function npy(tensor: Tensor): Encoding {
  const header = encodeHeader(checkTensor(tensor, "tensor"));
  return {
    tensors: [tensor],
    async *chunks(download) {
      yield header;
      yield* download.next();
    },
  };
}

/** Saves a file that `numpy.load` reads, in row-major order. bfloat16 is UNSUPPORTED, as NumPy lacks it. */
export async function saveNpy(destination: Destination, tensor: Tensor): Promise<void> {
  await save(destination, npy(tensor));
}

/** The bytes that `saveNpy` would write. */
export async function encodeNpy(tensor: Tensor): Promise<Uint8Array<ArrayBuffer>> {
  return encode(npy(tensor));
}
