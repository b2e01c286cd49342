import { cp, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { loadSafetensors, saveSafetensors } from "@halyard/io";
import { expect, onTestFinished, test } from "vitest";
import { Decoder, loadModel } from "../src/index.ts";
import { sample } from "../src/kernels.ts";
import { matrixOf } from "../src/matrices.ts";
import { answer, checkTiny, fixture, TINY } from "./answers.ts";

test.each(Object.keys(TINY.greedy))("%s gives transformers' tokens, logits and greedy answer", async (file) => {
  await using device = await openDevice("cpu");
  await checkTiny(file, device);
});

test("float32 weights in shards give the same answer, and a checked device finds no fault", async () => {
  await using device = await openDevice("cpu", { checked: true });
  const folder = await mkdtemp(join(tmpdir(), "halyard-chat-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await cp(fixture("tiny"), folder, { recursive: true, filter: (path) => !/\.(gguf|safetensors)$/.test(path) });
  const tensors = [...(await loadSafetensors(fixture("tiny/model.safetensors"), { device })).tensors];
  const weight_map = Object.fromEntries(tensors.map(([name], at) => [name, `${at % 2}.safetensors`]));
  await writeFile(join(folder, "model.safetensors.index.json"), JSON.stringify({ weight_map }));
  for (const shard of [0, 1]) {
    const own = tensors.filter((_, at) => at % 2 === shard).map(([name, tensor]) => [name, tensor.astype("float32")]);
    await saveSafetensors(join(folder, `${shard}.safetensors`), new Map(own));
  }
  const { model } = await loadModel(folder, device);
  expect((await answer(model, TINY.prompt, 4)).tokens).toEqual(TINY.greedy["model.safetensors"].slice(0, 4));
});

test("tokens that are fed after an answer continue it, and those past the context are refused", async () => {
  await using device = await openDevice("cpu");
  const { model } = await loadModel(fixture("tiny"), device);
  const greedy = TINY.greedy["model.safetensors"];
  using decoder = new Decoder(model, TINY.prompt.length + 8);
  decoder.feed(TINY.prompt);
  for await (const _ of decoder.generate()) break;
  decoder.feed(greedy.slice(1, 7));
  expect(() => decoder.feed([1, 2])).toThrow("148 tokens do not fit in a context of 147");
  expect((await decoder.generate().next()).value).toBe(greedy[7]);
});

test("tokens are drawn as often as the softmax at that temperature says", async () => {
  await using device = await openDevice("cpu");
  const [shares, draws, temperature] = [[0.1, 0.2, 0.7], 4000, 0.5];
  const logits = Tensor.from(
    shares.map((share) => temperature * Math.log(share)),
    { device },
  );
  const [position, tokens] = [[], [draws + 1]].map((shape) => Tensor.zeros(shape, { device, dtype: "int32" }));
  for (let draw = 0; draw < draws; draw++) {
    device.stream.launch(sample, [1], { temperature, seed: 7, logits, position, tokens });
  }
  const drawn = await tokens.slice(0, 1).read();
  for (const [token, share] of shares.entries()) {
    expect(Math.abs(drawn.filter((each) => each === token).length / draws - share)).toBeLessThan(0.025);
  }
});

test("an unknown quantisation, and a model too big for the device, are named", async () => {
  await using device = await openDevice("cpu", { memoryLimit: 100_000 });
  const blocks = Tensor.zeros([1, 1, 210], { device, dtype: "uint8" });
  expect(() => matrixOf("output.weight", blocks, "Q6_K")).toThrow("output.weight is in Q6_K; this reads float32");
  await expect(loadModel(fixture("tiny"), device)).rejects.toThrow(/too big for cpu:0/);
});
