import { parseArgs } from "node:util";

const MAX_SIZE = 4096;

/** The text of --help. */
export const USAGE = `Usage: pnpm start [images…] [--device NAME] [--size N] [--out DIR]

Resizes and normalises PNG, JPEG and WebP images for a vision model. With no images, it uses a test card.

  --device NAME  such as cpu, webgpu or cuda:1 (default: the best that is found)
  --size N       the side of the square result, from 1 to ${MAX_SIZE} (default: 640)
  --out DIR      where the results go (default: out)`;

/** Reads the command line. Throws where it makes no sense. */
export function parseOptions(args: string[]) {
  // pnpm hands on the "--" that npm needs before a script's options.
  const { values, positionals } = parseArgs({
    args: args[0] === "--" ? args.slice(1) : args,
    allowPositionals: true,
    options: {
      device: { type: "string" },
      size: { type: "string", default: "640" },
      out: { type: "string", default: "out" },
      help: { type: "boolean", short: "h" },
    },
  });
  const size = Number(values.size);
  if (!/^\d+$/.test(values.size) || size < 1 || size > MAX_SIZE) {
    throw new Error(`--size must be a whole number from 1 to ${MAX_SIZE}, not "${values.size}"`);
  }
  if (values.out === "") throw new Error("--out must name a folder");
  return { ...values, size, images: positionals };
}
