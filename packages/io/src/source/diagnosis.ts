// What a file is, when it is not what was asked for.

import type { HalyardError } from "@halyard/core";
import { malformed } from "../errors.ts";
import { type Reader, readPart } from "./reader.ts";

const OPENING_BYTES = 64;

/** Matched against the opening bytes in hexadecimal, or as text. */
const KINDS: readonly { hex?: RegExp; text?: RegExp; what: string }[] = [
  { hex: /^$/, what: "it is empty" },
  { hex: /^934e554d5059/, what: "it is a .npy file, which loadNpy reads" },
  { hex: /^504b0(304|506)/, what: "it is a zip archive, such as a .npz file for loadNpz or a PyTorch checkpoint" },
  { hex: /^.{8}0{8}(20|09|0a|0d)*7b/, what: "it is a safetensors file, which loadSafetensors reads" },
  { hex: /^1f8b08/, what: "it is compressed with gzip; decompress it first" },
  { hex: /^800[2-5]/, what: "it is a Python pickle; save it again with NumPy or safetensors" },
  { text: /^GGUF/, what: "it is a GGUF file, which loadGguf reads" },
  { text: /^version \S+git-lfs/, what: "it is a Git LFS pointer; fetch the real file with `git lfs pull`" },
  { text: /^\s*<(!doctype|html|\?xml)/i, what: "it is a web page, as a failed download leaves" },
];

export function readOpening(reader: Reader): Promise<Uint8Array> {
  return readPart(reader, 0, Math.min(reader.byteLength, OPENING_BYTES), "its start");
}

/** The error for a file that is no `expected`. `otherwise` says why where its real kind is unknown. */
export function wrongKind(reader: Reader, opening: Uint8Array, expected: string, otherwise: string): HalyardError {
  const hex = Array.from(opening, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const text = new TextDecoder().decode(opening);
  const kind = KINDS.find((each) => each.hex?.test(hex) || each.text?.test(text));
  return malformed(reader.name, `not ${expected}: ${kind?.what ?? otherwise}`);
}
