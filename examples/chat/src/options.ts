import { randomInt } from "node:crypto";
import { parseArgs } from "node:util";

/** The text of --help. */
export const USAGE = `Usage: pnpm chat "prompt" [--model NAME_OR_PATH] [--device NAME] [--tokens N] [--temperature T] [--seed N]

Streams an answer from a Llama model.

  --model NAME_OR_PATH  a folder, a .gguf or .safetensors file, or on the Hugging Face Hub owner/name or
                        owner/name/file.gguf (default: HuggingFaceTB/SmolLM2-135M-Instruct)
  --device NAME         such as cpu, webgpu or cuda:1 (default: the best that is found)
  --tokens N            the longest answer (default: 512)
  --temperature T       0 always takes the likeliest token (default: 0.2)
  --seed N              repeats an answer (default: a random one)`;

/** Reads the command line. Throws where it makes no sense. */
export function parseOptions(args: string[]) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      model: { type: "string", default: "HuggingFaceTB/SmolLM2-135M-Instruct" },
      device: { type: "string" },
      tokens: { type: "string", default: "512" },
      temperature: { type: "string", default: "0.2" },
      seed: { type: "string", default: String(randomInt(1e9)) },
      help: { type: "boolean", short: "h" },
    },
  });
  function number(name: "tokens" | "temperature" | "seed", pattern: RegExp, kind: string): number {
    if (!pattern.test(values[name])) throw new Error(`--${name} must be ${kind}, not "${values[name]}"`);
    return Number(values[name]);
  }
  return {
    ...values,
    prompt: positionals.join(" "),
    tokens: number("tokens", /^[1-9]\d*$/, "a whole number above 0"),
    temperature: number("temperature", /^(\d{1,2}|\d{0,2}\.\d+)$/, "a number from 0 to 99"),
    seed: number("seed", /^\d{1,9}$/, "a whole number of up to 9 digits"),
  };
}
