// Runs the examples' models on seeded weights, checks a device's logits against the cpu's, and prints its times as JSON.

import { type Device, openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cuda-native";
import "@halyard/webgpu";
import { Decoder, llama } from "chat";
import { resnet } from "classify";
import { llamaWeights, resnetWeights, seededOn } from "./weights.ts";

/** In full, those of SmolLM2-135M and ResNet-18. */
const SIZES = {
  full: {
    layers: 30,
    width: 576,
    heads: 9,
    groups: 3,
    hidden: 1536,
    tokens: 49152,
    prompt: 128,
    answer: 32,
    channels: 64,
    stages: 4,
    side: 224,
  },
  small: {
    layers: 1,
    width: 32,
    heads: 2,
    groups: 1,
    hidden: 32,
    tokens: 40,
    prompt: 2,
    answer: 2,
    channels: 2,
    stages: 2,
    side: 8,
  },
};
const TOLERANCES = { prefill: 1e-2, decode: 1e-2, resnet: 1e-3 };

const [deviceName, size] = process.argv.slice(2) as [string, keyof typeof SIZES];
const sizes = SIZES[size];

function modelsOn(device: Device) {
  const config = { ...sizes, context: 256, epsilon: 1e-5, ropeBase: 1e5 };
  const model = llama(config, llamaWeights(config, sizes.hidden, sizes.tokens, device), device);
  const forward = resnet(resnetWeights(sizes.channels, sizes.stages, device), device);
  const image = seededOn(device)([sizes.side, sizes.side, 3], -2, 2);
  const prompt = Array.from({ length: sizes.prompt }, (_, at) => (at * 37) % sizes.tokens);

  /** Decodes by replaying a graph. Or it is fed `answer`, as a near tie could otherwise send two devices apart. */
  return async (answer?: readonly number[]) => {
    using decoder = new Decoder(model, sizes.prompt + sizes.answer);
    const timesMs = [performance.now()];
    const read = (logits: Promise<Float32Array>) => logits.finally(() => timesMs.push(performance.now()));
    decoder.feed(prompt);
    const prefill = await read(decoder.logits.read());
    if (answer) decoder.feed(answer);
    const tokens = [];
    for await (const token of decoder.generate()) tokens.push(token);
    const decode = await read(decoder.logits.read());
    using classes = forward(image);
    const logits = { prefill, decode, resnet: await read(classes.read()) };
    const between = (at: number) => ((timesMs[at + 1] as number) - (timesMs[at] as number)) / 1000;
    return { tokens, logits, seconds: { prefill: between(0), decode: between(1) / sizes.answer, resnet: between(2) } };
  };
}

await using device = await openDevice(deviceName);
await using cpu = await openDevice("cpu");
const run = modelsOn(device);
// The first run compiles.
await run();
const { tokens, logits, seconds } = await run();
const expected = await modelsOn(cpu)(tokens);
const differences = Object.entries(TOLERANCES).map(([name, tolerance]) => {
  const [actual, right] = [logits, expected.logits].map((each) => each[name as keyof typeof TOLERANCES]) as [
    Float32Array,
    Float32Array,
  ];
  const largest = actual.reduce((most, value, at) => Math.max(most, Math.abs(value - (right[at] as number))), 0);
  if (!(largest <= tolerance)) throw new Error(`the logits of ${name} differ from the cpu's by ${largest}`);
  return [name, largest];
});
console.log(JSON.stringify({ seconds, differences: Object.fromEntries(differences) }));
