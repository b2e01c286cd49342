import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { loadNpz } from "@halyard/io";
import { expect } from "vitest";
import { largestDifference } from "../../hub/test/support.ts";
import { Decoder, loadModel } from "../src/index.ts";

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** What fixtures/make.py got from transformers and llama.cpp. */
export const [TINY, SMOL] = ["tiny", "smol"].map((name) => JSON.parse(readFileSync(fixture(`${name}.json`), "utf8")));

export async function referenceLogits(file: string, name: string, device) {
  using arrays = await loadNpz(fixture(`${file}.npz`), { device });
  return await arrays.tensors.get(name).read();
}

/** The logits after a prompt, and `count` tokens to follow. */
export async function answer(model, prompt: number[], count: number, options = {}) {
  using decoder = new Decoder(model, prompt.length + count);
  decoder.feed(prompt);
  const [logits, tokens] = [await decoder.logits.read(), []];
  for await (const token of decoder.generate(options)) tokens.push(token);
  return { logits, tokens };
}

/** Checks a file of the tiny model against transformers, which ran on the same weights, dequantised. */
export async function checkTiny(file: string, device) {
  const { model, vocabulary } = await loadModel(fixture(`tiny/${file}`), device);
  expect(vocabulary.promptFor(TINY.message)).toEqual(TINY.prompt);
  expect(vocabulary.decode(TINY.prompt)).toContain(TINY.message);
  const { logits, tokens } = await answer(model, TINY.prompt, 32);
  expect(largestDifference(logits, await referenceLogits("tiny", file, device))).toBeLessThan(1e-3);
  expect(tokens).toEqual(TINY.greedy[file]);
}
