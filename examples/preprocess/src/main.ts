import { mkdir } from "node:fs/promises";
import { listDevices, openDevice, Tensor } from "@halyard/core";
import { saveNpy } from "@halyard/io";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/webgpu";
import "@halyard/cuda-native";
import { explain, outputNamer, PREVIEW, RESULT, readFrame, writeFrame } from "./files.ts";
import { type Frame, testCard, toFrame } from "./frame.ts";
import { preprocess } from "./kernel.ts";
import { parseOptions, USAGE } from "./options.ts";
import { checkResult } from "./plain-loop.ts";
import { compareSpeeds } from "./speeds.ts";

async function main(): Promise<void> {
  // pnpm runs a script in the workspace's root, but the user's paths start where the command was typed.
  process.chdir(process.env.INIT_CWD ?? ".");
  const { images, device: deviceName, size, out, help } = parseOptions(process.argv.slice(2));
  if (help) return console.log(USAGE);

  await using device = await openDevice(deviceName);
  await mkdir(out, { recursive: true });

  const { devices, unavailable } = await listDevices();
  console.log("Devices:");
  for (const { name, description } of devices) console.log(`  ${name.padEnd(12)} ${description}`);
  for (const { platform, reason } of unavailable) console.log(`  ${platform.padEnd(12)} unavailable: ${reason}`);

  using uploads = device.createStream();
  const inputs = images.length > 0 ? images : ["test-card"];
  const nameOutput = outputNamer(out, inputs);
  let sample: Frame | undefined;

  async function convert(input: string): Promise<string> {
    const stem = nameOutput(input);
    const frame = images.length > 0 ? await readFrame(input) : testCard();

    using planes = Tensor.empty([3, size, size], { device });
    preprocess(frame, planes, uploads);
    const result = await planes.read();

    checkResult(frame, size, result);
    await saveNpy(stem + RESULT, planes.reshape([1, 3, size, size]));
    await writeFrame(stem + PREVIEW, toFrame(result, size));
    sample ??= frame;
    return `${frame.width}×${frame.height} → ${stem}${RESULT} and ${PREVIEW}, matches the plain loop`;
  }

  // Two loops share the queue, so that one frame's upload overlaps another's kernel.
  const queue = inputs.values();
  let done = 0;
  async function drain(): Promise<void> {
    for (const input of queue) {
      await convert(input).then(
        (summary) => console.log(`[${++done}/${inputs.length}] ${input}: ${summary}`),
        (error) => fail(`[${++done}/${inputs.length}] ${input}: ${explain(error, input)}`),
      );
    }
  }
  console.log(`\nRunning on ${device.name}:`);
  await Promise.all([drain(), drain()]);

  if (sample) console.log(`\n${await compareSpeeds(device, sample, size)}`);
}

function fail(line: string): void {
  console.error(line);
  process.exitCode = 1;
}

await main().catch((error) => fail(`preprocess: ${explain(error)}`));
