import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDevice } from "@halyard/core";
import "@halyard/cpu";
import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { largestDifference, run } from "../../hub/test/support.ts";
import { crop } from "../src/crop.ts";
import { errorsOf, fixture, reference } from "./answers.ts";

const classify = (...args: string[]) =>
  run(new URL("../dist/main.js", import.meta.url), ["--device", "cpu", "--model", fixture("tiny"), ...args]);

test("a photo of any shape is cropped as torchvision crops it", async () => {
  await using device = await openDevice("cpu");
  const { pretrained_cfg } = JSON.parse(await readFile(fixture("tiny/config.json"), "utf8"));
  for (const size of ["451x300", "131x300", "20x23", "1x1"]) {
    const [width, height] = size.split("x").map(Number);
    const pixels = await sharp(fixture("cat.png")).extract({ left: 0, top: 0, width, height }).raw().toBuffer();
    const cropped = await crop({ width, height, pixels }, pretrained_cfg, device).read();
    expect(largestDifference(cropped, await reference(size, device)), size).toBeLessThan(1e-4);
  }
});

test("a ResNet of seeded weights gives timm's logits", async () => {
  await using device = await openDevice("cpu");
  expect((await errorsOf(fixture("tiny"), ["tiny"], device))[0]).toBeLessThan(1e-4);
});

test("the command prints five labels in order, and goes on past a photo that it cannot read", async () => {
  await using device = await openDevice("cpu");
  const logits = await reference("tiny", device);
  const labels = [..."abcdef"].sort((a, b) => logits["abcdef".indexOf(b)] - logits["abcdef".indexOf(a)]);
  const { code, stdout, errors } = await classify("missing.jpg", fixture("cat.png"));
  expect(stdout.match(/(?<=% {2}).*/g)).toEqual(labels.slice(0, 5));
  expect({ code, errors }).toEqual({ code: 1, errors: ["missing.jpg: no such file or directory"] });
});

test("no photo, another architecture and cut weights each get one line", async () => {
  const folder = await mkdtemp(join(tmpdir(), "halyard-classify-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await cp(fixture("tiny"), folder, { recursive: true });
  const errorsWith = async () => (await classify(fixture("cat.png"), "--model", folder)).errors;

  expect((await classify()).errors).toEqual(["classify: name a photo, as in: pnpm classify cat.jpg"]);
  await writeFile(
    join(folder, "model.safetensors"),
    (await readFile(fixture("tiny/model.safetensors"))).subarray(0, 50_000),
  );
  expect(await errorsWith()).toEqual([expect.stringMatching(/model.safetensors.*truncated/)]);
  await writeFile(join(folder, "config.json"), '{"architecture": "vit_base"}');
  expect(await errorsWith()).toEqual([
    expect.stringContaining("has the architecture vit_base; this runs timm's resnet18"),
  ]);
});
