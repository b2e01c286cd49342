import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import { modelFiles } from "model-hub";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { largestDifference, need } from "../../../hub/test/support.ts";
import { Decoder, loadModel } from "../../src/index.ts";
import { answer, checkTiny, fixture, referenceLogits, SMOL, TINY } from "../answers.ts";

const NAME = "HuggingFaceTB/SmolLM2-135M-Instruct";
const folder = mkdtempSync(join(tmpdir(), "halyard-smol-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** A mirror of the Hub may not carry the model. Any other failure to get it fails the tests. */
const refusal = await modelFiles(NAME)
  .get("config.json")
  .then(
    () => undefined,
    (error) => (/answered 40[34]/.test(error.message) ? error.message : Promise.reject(error)),
  );
const needModel = ({ skip }) => skip(refusal !== undefined, refusal);

/** The very file that llama.cpp was measured on, as the conversion is exact. */
async function converted(type: string, skip) {
  const path = join(folder, `${type}.gguf`);
  if (existsSync(path)) return path;
  const needed = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];
  const [config] = await Promise.all(needed.map(modelFiles(NAME).get));
  execFileSync(need("HALYARD_PYTHON", skip), [fixture("to_gguf.py"), dirname(config), path, type]);
  return path;
}

/** As llama-perplexity has it: over the second half of each 256 tokens. */
async function perplexity(model, page: number[]) {
  const surprises = [];
  for (const chunk of [page.slice(0, 256), page.slice(256)]) {
    using decoder = new Decoder(model, chunk.length);
    decoder.feed(chunk.slice(0, 129));
    for (const token of chunk.slice(129)) {
      const logits = await decoder.logits.read();
      surprises.push(Math.log(logits.reduce((total, logit) => total + Math.exp(logit - logits[token]), 0)));
      decoder.feed([token]);
    }
  }
  return Math.exp(surprises.reduce((total, each) => total + each) / surprises.length);
}

describe.each(["cpu", "cpu-native"])("on %s", (name) => {
  beforeEach(needModel);

  test("SmolLM2 gives transformers' logits and 32 greedy tokens", async () => {
    await using device = await openDevice(name);
    const { model, vocabulary } = await loadModel(NAME, device);
    expect(vocabulary.promptFor(SMOL.message)).toEqual(SMOL.prompt);
    const { logits, tokens } = await answer(model, SMOL.prompt, 32);
    expect(largestDifference(logits, await referenceLogits("smol", "full", device))).toBeLessThan(1e-2);
    expect(tokens).toEqual(SMOL.greedy);
  });

  test.for(["Q8_0", "Q4_0"])("its perplexity in %s is within 2% of llama.cpp's", async (type, { skip }) => {
    await using device = await openDevice(name);
    const { model, vocabulary } = await loadModel(await converted(type, skip), device);
    expect(vocabulary.promptFor(SMOL.message)).toEqual(SMOL.prompt);
    expect(Math.abs((await perplexity(model, SMOL.page)) / SMOL.perplexities[type] - 1)).toBeLessThan(0.02);
  });
});

// A software adapter takes seconds for each token, so its runs are short.
describe("on webgpu", () => {
  beforeEach(needModel);
  const prompt = SMOL.page.slice(0, 4);

  test("SmolLM2 gives transformers' logits and greedy tokens", async ({ skip }) => {
    need("HALYARD_LAVAPIPE_ICD", skip);
    await using device = await openDevice("webgpu");
    const { logits, tokens } = await answer((await loadModel(NAME, device)).model, prompt, 6);
    expect(largestDifference(logits, await referenceLogits("smol", "short", device))).toBeLessThan(1e-2);
    expect(tokens).toEqual(SMOL.short.slice(0, 6));
  });

  test.for(["Q8_0", "Q4_0"])("its logits in %s are the cpu's", async (type, { skip }) => {
    need("HALYARD_LAVAPIPE_ICD", skip);
    const logitsOn = async (name: string) => {
      await using device = await openDevice(name);
      return (await answer((await loadModel(await converted(type, skip), device)).model, prompt, 0)).logits;
    };
    expect(largestDifference(await logitsOn("webgpu"), await logitsOn("cpu"))).toBeLessThan(1e-2);
  });
});

describe.each(["cpu-native", "webgpu"])("on %s, the tiny model", (name) => {
  test.for(Object.keys(TINY.greedy))("in %s gives transformers' answer", async (file, { skip }) => {
    if (name === "webgpu") need("HALYARD_LAVAPIPE_ICD", skip);
    await using device = await openDevice(name);
    await checkTiny(file, device);
  });
});
