import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../../hub/test/support.ts";
import { fixture } from "./answers.ts";

const chat = (...args: string[]) =>
  run(new URL("../dist/main.js", import.meta.url), [
    "--device",
    "cpu",
    "--model",
    fixture("tiny"),
    "--tokens",
    "12",
    ...args,
  ]);

const failsWith = (text: string) => ({ code: 1, stdout: "", errors: [expect.stringContaining(text)] });

test("it prints an answer and its speed, and a seed repeats the answer", async () => {
  const answers = [];
  for (const seed of ["1", "1", "2"]) answers.push(await chat("Hello", "--temperature", "2", "--seed", seed));
  expect(answers[0]).toMatchObject({ code: 0, errors: [expect.stringMatching(/^\[cpu:0: .* tokens a second]$/)] });
  expect(answers[1].stdout).toBe(answers[0].stdout);
  expect(answers[2].stdout).not.toBe(answers[0].stdout);
});

test.each([
  [[], "give a prompt"],
  [["Hi", "--tokens", "0"], '--tokens must be a whole number above 0, not "0"'],
  [["Hi", "--temperature", "hot"], "--temperature must be a number"],
  [["Hi", "--model", "missing.gguf"], "missing.gguf is no file or folder"],
  [["1".repeat(300)], "and the model's context holds 256"],
])("bad command line %#", async (args, text) => {
  expect(await chat(...args)).toEqual(failsWith(text));
});

test.each([
  ["config.json", '"llama"', '"mamba"', "architecture is mamba; this runs llama"],
  ["config.json", '"default"', '"yarn"', "by the rule yarn"],
  ["config.json", '"num_hidden_layers": 2', '"num_hidden_layers": 3', "have no model.layers.2."],
  ["config.json", '"hidden_size"', '"size"', "no positive number for its width"],
  ["Q8_0.gguf", "llama", "qwen2", "architecture is qwen2"],
  ["Q8_0.gguf", /.{100}$/s, "", "truncated"],
])("%s with %s changed gets one line", async (file, from, to, text) => {
  const folder = await mkdtemp(join(tmpdir(), "halyard-chat-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await cp(fixture("tiny"), folder, { recursive: true });
  const path = join(folder, file);
  await writeFile(path, (await readFile(path, "latin1")).replace(from, to), "latin1");
  expect(await chat("Hi", "--model", file.endsWith(".gguf") ? path : folder)).toEqual(failsWith(text));
});
