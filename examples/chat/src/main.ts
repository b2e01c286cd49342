import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import "@halyard/cuda-native";
import { runCommand } from "model-hub";
import { Decoder } from "./decoder.ts";
import { loadModel } from "./load.ts";
import { parseOptions, USAGE } from "./options.ts";

await runCommand("chat", async (args) => {
  const options = parseOptions(args);
  if (options.help) return console.log(USAGE);
  if (options.prompt.trim() === "") throw new Error('give a prompt, as in: pnpm chat "Why is the sky blue?"');

  await using device = await openDevice(options.device);
  const { model, vocabulary } = await loadModel(options.model, device);
  const [prompt, { context }] = [vocabulary.promptFor(options.prompt), model.config];
  if (prompt.length >= context) {
    throw new Error(
      `the prompt has ${prompt.length} tokens, and the model's context holds ${context}, answer included`,
    );
  }

  using decoder = new Decoder(model, Math.min(context, prompt.length + options.tokens));
  decoder.feed(prompt);
  const answer: number[] = [];
  const timesMs: number[] = [];
  let shown = 0;
  for await (const token of decoder.generate(options)) {
    timesMs.push(performance.now());
    if (vocabulary.ends.includes(token)) break;
    answer.push(token);
    // A token may end in the middle of a character, which waits for the next.
    const text = vocabulary.decode(answer).replace(/\ufffd+$/, "");
    process.stdout.write(text.slice(shown));
    shown = text.length;
  }
  console.log();

  const [firstMs = 0, lastMs = 0] = [timesMs[0], timesMs.at(-1)];
  const rate = (1000 * (timesMs.length - 1)) / (lastMs - firstMs);
  const then = timesMs.length > 1 ? `, then ${rate.toFixed(1)} tokens a second` : "";
  console.error(
    `[${device.name}: ${prompt.length} tokens of prompt, the first answered after ${(firstMs / 1000).toFixed(1)} s${then}]`,
  );
});
