import { execFile } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import sharp from "sharp";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { DEVIATION, MEAN } from "../src/frame.ts";

vi.setConfig({ testTimeout: 120_000 });

const MAIN = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const ORANGE = [230, 120, 20];
const BLUE = [10, 60, 200];

let folder: string;
beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "halyard-preprocess-"));
});
afterEach(() => rm(folder, { recursive: true }));

/** Vulkan drivers print what they like to stderr, so the job is pointed at one that does not exist. */
const NO_DRIVERS = {
  VK_DRIVER_FILES: "/nonexistent.json",
  VK_ICD_FILENAMES: "/nonexistent.json",
  VK_LOADER_LAYERS_DISABLE: "*",
};

/** Dawn then warns that it found none. */
const isOurs = (line: string) => line !== "" && !/^Warning: |^\s+at .*dawn/.test(line);

/** Runs the job as pnpm does: somewhere else, with the user's folder in INIT_CWD. */
function start(...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; errors: string[] }>((resolve) => {
    execFile(
      process.execPath,
      [MAIN, ...args],
      { env: { ...process.env, ...NO_DRIVERS, INIT_CWD: folder } },
      (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, errors: stderr.split("\n").filter(isOurs) }),
    );
  });
}
const convert = (...args: string[]) => start("--device", "cpu", "--size", "4", ...args);

function solid([r, g, b, alpha]: number[], width = 16, height = 16) {
  const channels = alpha === undefined ? 3 : 4;
  return sharp({ create: { width, height, channels, background: { r, g, b, alpha } } });
}

async function save(name: string, image: sharp.Sharp) {
  await writeFile(join(folder, name), await image.toBuffer());
  return name;
}

async function previewPixels(stem: string) {
  const bytes = await sharp(await readFile(join(folder, `${stem}.preview.png`)))
    .raw()
    .toBuffer();
  return Array.from({ length: bytes.length / 3 }, (_, i) => [...bytes.subarray(3 * i, 3 * i + 3)]);
}

const distance = (a: number[], b: number[]) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));

test("with no arguments it converts the test card, and prints the devices and both speeds", async () => {
  const { code, stdout, errors } = await start();
  expect({ code, errors }).toEqual({ code: 0, errors: [] });
  expect(stdout).toMatch(/^Devices:\n(.*\n)* {2}cpu:0 /);
  expect(stdout).toMatch(/\[1\/1\] test-card: 1920×1080 .* matches the plain loop/);
  expect(stdout).toMatch(/:\d+ +[\d.]+ ms a frame.*\n +plain loop +[\d.]+ ms a frame/);
  expect(await sharp(join(folder, "out/test-card.preview.png")).metadata()).toMatchObject({ width: 640, height: 640 });
});

test("the result is written as an NCHW .npy file", async () => {
  await convert(await save("cat.png", solid(ORANGE).png()));
  const file = await readFile(join(folder, "out/cat.npy"));
  const dataStart = 10 + file.readUInt16LE(8);
  expect(file.toString("latin1", 0, dataStart)).toMatch(/^\x93NUMPY.*'<f4'.*False.*\(1, 3, 4, 4,?\)/s);
  const planes = ORANGE.flatMap((level, c) => Array(16).fill(expect.closeTo((level - MEAN[c]) / DEVIATION[c], 5)));
  expect([...new Float32Array(Uint8Array.from(file.subarray(dataStart)).buffer)]).toEqual(planes);
});

describe("images", () => {
  test("every encoding of a colour gives that colour", async () => {
    const grey = [90, 90, 90];
    const cases: [string, sharp.Sharp, number[], number?][] = [
      ["rgb.png", solid(ORANGE).png(), ORANGE],
      ["grey.png", solid(grey).toColourspace("b-w").png(), grey],
      [
        "grey-alpha.png",
        solid([...grey, 1])
          .toColourspace("b-w")
          .png(),
        grey,
      ],
      ["grey16.png", solid(grey).toColourspace("grey16").png(), grey, 1],
      ["rgb16.png", solid(ORANGE).toColourspace("rgb16").png(), ORANGE],
      ["opaque.png", solid([...ORANGE, 1]).png(), ORANGE],
      ["clear.png", solid([...ORANGE, 0]).png(), [255, 255, 255]],
      ["half-clear16.png", solid([0, 0, 0, 0.5]).toColourspace("rgb16").png(), [127, 127, 127], 1],
      ["palette.png", solid(ORANGE).png({ palette: true }), ORANGE],
      ["p3.png", solid(ORANGE).withIccProfile("p3").png(), ORANGE, 3],
      ["p3-16.png", solid(ORANGE).toColourspace("rgb16").withIccProfile("p3").png(), ORANGE, 3],
      ["progressive.jpg", solid(ORANGE).jpeg({ progressive: true, quality: 100 }), ORANGE, 2],
      ["cmyk.jpg", solid([160, 120, 90]).toColourspace("cmyk").jpeg({ quality: 100 }), [160, 120, 90], 12],
      ["lab.tiff", solid(ORANGE).toColourspace("lab").tiff({ compression: "lzw" }), ORANGE, 2],
      ["lossless.webp", solid(ORANGE).webp({ lossless: true }), ORANGE],
      ["really-png.jpg", solid(ORANGE).png(), ORANGE],
      ["one-pixel.png", solid(ORANGE, 1, 1).png(), ORANGE],
      ["strip.png", solid(ORANGE, 30_000, 1).png(), ORANGE],
      ["large.png", solid(ORANGE, 8000, 6000).png({ compressionLevel: 1 }), ORANGE],
    ];
    const { code, errors } = await convert(...(await Promise.all(cases.map(([name, image]) => save(name, image)))));
    expect({ code, errors }).toEqual({ code: 0, errors: [] });
    for (const [name, , colour, tolerance = 0] of cases) {
      const pixels = await previewPixels(`out/${name.split(".")[0]}`);
      expect(pixels).toHaveLength(16);
      expect.soft(Math.max(...pixels.map((pixel) => distance(pixel, colour))), name).toBeLessThanOrEqual(tolerance);
    }
  });

  test("an EXIF rotation is applied", async () => {
    const leftBlue = solid(ORANGE, 64, 32).composite([
      { input: await solid(BLUE, 32, 32).png().toBuffer(), left: 0, top: 0 },
    ]);
    const { stdout } = await convert(await save("turned.jpg", leftBlue.withMetadata({ orientation: 6 }).jpeg()));
    expect(stdout).toContain("32×64");
    const pixels = await previewPixels("out/turned");
    expect(distance(pixels[3], BLUE)).toBeLessThan(8);
    expect(distance(pixels[12], ORANGE)).toBeLessThan(8);
  });

  test.each([
    ["HEIC", "\0\0\0\x18ftypheic\0\0\0\0mif1heic"],
    ["BMP", "BM\x3a\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0"],
  ])("a %s file is named as one", async (format, start) => {
    await writeFile(join(folder, "photo.jpg"), start, "latin1");
    expect(await convert("photo.jpg")).toMatchObject({
      code: 1,
      errors: [expect.stringContaining(`a ${format} image`)],
    });
  });

  test("each bad file gets one line, and the others are still converted", async () => {
    const jpeg = await sharp({ create: { width: 200, height: 200, channels: 3, noise: { type: "gaussian" } } })
      .jpeg()
      .toBuffer();
    await writeFile(join(folder, "cut.jpg"), jpeg.subarray(0, jpeg.length / 2));
    await writeFile(join(folder, "notes.png"), "not a picture");
    await writeFile(join(folder, "empty.png"), "");
    await mkdir(join(folder, "album"));
    const [first, last] = [await save("first.png", solid(ORANGE).png()), await save("last.png", solid(BLUE).png())];

    const { code, errors } = await convert(first, "missing.png", "cut.jpg", "notes.png", "empty.png", "album", last);
    expect(code).toBe(1);
    expect(errors.map((line) => line.replace(/^\[\d\/7\] /, "")).sort()).toEqual([
      expect.stringMatching(/^album: .*folder/),
      expect.stringMatching(/^cut.jpg: cannot be read as an image .*premature end/i),
      "empty.png: the file is empty",
      "missing.png: no such file or directory",
      expect.stringMatching(/^notes.png: cannot be read as an image/),
    ]);
    expect((await previewPixels("out/first"))[0]).toEqual(ORANGE);
    expect((await previewPixels("out/last"))[0]).toEqual(BLUE);
  });
});

describe("names", () => {
  test("inputs with one base name keep their outputs apart", async () => {
    await mkdir(join(folder, "other"));
    const names = ["cat.png", "other/cat.png", "cat-2.png", "Cat.webp"];
    await convert(...(await Promise.all(names.map((name, i) => save(name, solid([i, i, i]).png())))));
    for (const [i, stem] of ["cat", "cat-2", "cat-2-2", "Cat-3"].entries()) {
      expect((await previewPixels(`out/${stem}`))[0]).toEqual([i, i, i]);
    }
  });

  test("an input is never overwritten", async () => {
    const inputs = [await save("cat.png", solid(ORANGE).png()), await save("cat.preview.png", solid(BLUE).png())];
    await convert(...inputs, "--out", ".");
    expect((await previewPixels("cat"))[0]).toEqual(BLUE);
    expect((await previewPixels("cat-2"))[0]).toEqual(ORANGE);
  });

  test("odd names work", async () => {
    const names = [
      "größe 猫.png",
      "shot[1].png",
      "x.png[0]",
      "-dash.png",
      ".hidden",
      "...png",
      `${"é".repeat(125)}.png`,
    ];
    for (const name of names) await save(name, solid(ORANGE).png());
    const { code, errors } = await convert("--out", "a b/[c]", "--", ...names);
    expect({ code, errors }).toEqual({ code: 0, errors: [] });
    const written = await readdir(join(folder, "a b/[c]"));
    expect(written.filter((name) => name.endsWith(".preview.png"))).toHaveLength(names.length);
  });
});

describe("options", () => {
  test.each([
    ...["0", "1.5", "big", "4097"].map((size) => [[`--size=${size}`], /--size must be a whole number/]),
    [["--size", "-3"], /--size/],
    [["--size"], /--size/],
    [["--sise", "4"], /--sise/],
    [["--out="], /--out must name a folder/],
    [["--device", "abacus"], /abacus.*cpu/],
  ])("%j gets one line, and writes nothing", async (args, message) => {
    const { code, errors } = await start(...args);
    expect({ code, errors }).toEqual({ code: 1, errors: [expect.stringMatching(message)] });
    expect(await readdir(folder)).toEqual([]);
  });

  test("--out that is a file gets one line", async () => {
    await writeFile(join(folder, "taken"), "");
    expect(await convert("--out", "taken")).toMatchObject({ code: 1, errors: [expect.stringContaining("taken")] });
  });

  test.each([[["--help"]], [["--", "-h"]]])("%j prints the usage", async (args) => {
    expect(await start(...args)).toEqual({ code: 0, errors: [], stdout: expect.stringMatching(/^Usage: pnpm start/) });
  });
});
