import { parseArgs } from "node:util";
import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import "@halyard/cuda-native";
import { runCommand } from "model-hub";
import { explain, readFrame } from "preprocess/files";
import { loadClassifier } from "./model.ts";

const USAGE = `Usage: pnpm classify PHOTO… [--model NAME_OR_PATH] [--device NAME]

Prints the five likeliest labels of each photo.

  --model NAME_OR_PATH  a name on the Hugging Face Hub, a folder or a file (default: timm/resnet18.a1_in1k)
  --device NAME         such as cpu, webgpu or cuda:1 (default: the best that is found)`;

function likeliest(logits: Float32Array, labels: readonly string[]): string[] {
  const ranked = [...logits.entries()].sort(([, a], [, b]) => b - a);
  const highest = ranked[0]?.[1] ?? 0;
  const total = logits.reduce((sum, logit) => sum + Math.exp(logit - highest), 0);
  return ranked.slice(0, 5).map(([index, logit]) => {
    const percent = (100 * Math.exp(logit - highest)) / total;
    return `${percent.toFixed(1).padStart(7)}%  ${labels[index] ?? `class ${index}`}`;
  });
}

await runCommand("classify", async (args) => {
  const { values, positionals: photos } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      model: { type: "string", default: "timm/resnet18.a1_in1k" },
      device: { type: "string" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);
  if (photos.length === 0) throw new Error("name a photo, as in: pnpm classify cat.jpg");

  await using device = await openDevice(values.device);
  const { labels, logitsOf } = await loadClassifier(values.model, device);
  for (const photo of photos) {
    try {
      const logits = await logitsOf(await readFrame(photo));
      console.log([`${photo}, on ${device.name}:`, ...likeliest(logits, labels)].join("\n"));
    } catch (error) {
      console.error(`${photo}: ${explain(error, photo)}`);
      process.exitCode = 1;
    }
  }
});
