// Shaders for the transfers that WebGPU lacks. Each point owns one word of the destination, so none needs atomics.

import { gridEntryPoint } from "../shader/geometry.ts";
import type { Shader } from "../shader/pipeline.ts";

const STORE_BYTES = `// Stores those bytes of a word that lie from byte start up to byte end.
fn store_bytes(word: u32, value: u32, start: u32, end: u32) {
  let first = word * 4u;
  if (first >= start && first + 4u <= end) {
    destination[word] = value;
  } else if (first < end) {
    let below = (max(start, first) - first) * 8u;
    let above = (first + 4u - min(end, first + 4u)) * 8u;
    let mask = (0xffffffffu << below) & (0xffffffffu >> above);
    destination[word] = (destination[word] & ~mask) | (value & mask);
  }
}`;

const DESTINATION = { name: "destination", element: "u32", writable: true };

/** Copies rows of bytes, over a grid of [rows, words]. No two rows of the destination may share a word. */
export const COPY_ROWS: Shader = {
  label: "halyard copy",
  shortRunning: true,
  members: ["source_start", "source_pitch", "destination_start", "destination_pitch", "row_bytes"].map(
    (m) => `${m}: u32`,
  ),
  variables: [{ name: "source", element: "u32", writable: false }, DESTINATION],
  code: `${gridEntryPoint(
    "halyard_copy",
    2,
    `  let start = args.destination_start + point.y * args.destination_pitch;
  let word = start / 4u + point.x;
  // At the edges this looks up to a word outside the source. Those bytes are masked off.
  let byte = i32(args.source_start + point.y * args.source_pitch + word * 4u - start);
  let last = i32(arrayLength(&source)) - 1;
  let low = source[clamp(byte >> 2u, 0, last)];
  let high = source[min((byte >> 2u) + 1, last)];
  let shift = u32(byte & 3) * 8u;
  store_bytes(word, (low >> shift) | ((high << 1u) << (31u - shift)), start, start + args.row_bytes);`,
  )}\n\n${STORE_BYTES}`,
};

/** Fills bytes with two words in turn, over a grid of [words]. */
export const FILL: Shader = {
  label: "halyard fill",
  shortRunning: true,
  members: ["start", "end", "first_value", "second_value"].map((member) => `${member}: u32`),
  variables: [DESTINATION],
  code: `${gridEntryPoint(
    "halyard_fill",
    1,
    `  let value = select(args.first_value, args.second_value, (point & 1u) == 1u);
  store_bytes(args.start / 4u + point, value, args.start, args.end);`,
  )}\n\n${STORE_BYTES}`,
};
