import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { buildSite } from "../../../packages/webgpu/test/support/chromium.ts";
import { distance, REFERENCES, speckle } from "./support/references.ts";
import { drop, encode, give, imageIn, isInView, notice, pick, rgbaAt, settled, textFile } from "./support/visitor.ts";

const site = await buildSite(new URL("..", import.meta.url));
afterAll(() => site.close());

const { page, errors } = await site.visit({ isolated: true });
await page.setViewportSize({ width: 1366, height: 650 });
await settled(page);
afterAll(() => expect(errors).toEqual([]));

const picture = speckle(53, 37);
const png = await encode(page, "speckle.png", "image/png", picture);
const nameShown = () => page.textContent("#original h2");

describe("on arrival", () => {
  test("the first frame is right on both devices", async () => {
    const [onCpu, onWebGpu] = [await imageIn(page, "cpu"), await imageIn(page, "webgpu")];
    expect(rgbaAt(onCpu, 290, 590), "the middle of the sun").toEqual([0, 0, 0, 255]);
    expect(rgbaAt(onCpu, 228, 590)[0], "its rim").toBeGreaterThan(100);
    expect(distance(onCpu, onWebGpu)).toBeLessThanOrEqual(1);
  });

  test.each([
    [390, 844],
    [1366, 650],
  ])("names, times and the verdict are on the first screen at %i × %i", async (width, height) => {
    await page.setViewportSize({ width, height });
    for (const part of ["#cpu h2", "#cpu .time", "#webgpu h2", "#webgpu .time", "#verdict"]) {
      expect(await isInView(page, part), part).toBe(true);
    }
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    for (const card of ["cpu", "webgpu"]) expect(await page.textContent(`#${card} .time`)).toMatch(/[\d.]+ ms$/);
    expect(await page.textContent("#verdict h2")).toBe("The results agree");
  });

  test("a software adapter is called one", async () => {
    expect(await page.textContent("#webgpu .about")).toMatch(/^Software adapter, not a GPU/);
  });
});

describe("the kernels", () => {
  beforeAll(() => give(page, png));

  test.each(REFERENCES)(
    "$effect is right on both devices, beside its code",
    async ({ effect, reference, tolerance }) => {
      await pick(page, effect);
      for (const card of ["cpu", "webgpu"]) {
        expect(distance(await imageIn(page, card), reference(picture)), card).toBeLessThanOrEqual(tolerance);
      }
      expect(await page.textContent("#verdict h2")).toBe("The results agree");

      async function codeIn(tab: string) {
        await page.$eval(`[name=tab][value=${tab}]`, (radio) => radio.click());
        return page.locator("#listings pre").first().textContent();
      }
      const firstKernel = effect === "equalise" ? "count" : effect;
      expect(await codeIn("cpu")).toContain(`kernel ${firstKernel},`);
      expect(await codeIn("webgpu")).toContain(`fn halyard_${firstKernel}(`);
      expect(await codeIn("host")).toBe(await readFile(new URL("../src/device.ts", import.meta.url), "utf8"));
      expect(await codeIn("kernel")).toBe(
        await readFile(new URL(`../src/kernels/${effect}.ts`, import.meta.url), "utf8"),
      );
    },
  );
});

describe("files", () => {
  beforeAll(() => pick(page, "resize"));

  test.each(["png", "jpeg", "webp"])("a %s opens, and gives a message when cut to half its bytes", async (format) => {
    const whole = await encode(page, `whole.${format}`, `image/${format}`, picture, [212, 148]);
    await give(page, whole);
    expect([await nameShown(), await notice(page)]).toEqual([whole.name, ""]);
    const before = await imageIn(page, "cpu");

    await give(page, { ...whole, name: `half.${format}`, bytes: whole.bytes.subarray(0, whole.bytes.length / 2) });
    expect(await notice(page)).toMatch(new RegExp(`^“half.${format}” is damaged.* Still showing “whole.${format}”.$`));
    expect(await nameShown()).toBe(whole.name);
    expect(distance(await imageIn(page, "cpu"), before)).toBe(0);
  });

  const halfOrange = { width: 2, height: 1, pixels: [255, 136, 0, 255, 0, 0, 0, 0] };
  const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="32" height="8"><path d="M0 0h16v8H0z" fill="#f80"/></svg>`;

  test.each([
    ["an SVG", () => textFile("<b>half</b>.svg", "image/svg+xml", drawing)],
    ["a PNG", () => encode(page, "<img src=x>.png", "image/png", halfOrange, [32, 8])],
  ])("%s has white behind what is transparent, and its name stays text", async (_, make) => {
    const file = await make();
    await give(page, file);
    expect(await nameShown()).toBe(file.name);
    for (const card of ["cpu", "webgpu"]) {
      const shown = await imageIn(page, card);
      expect(rgbaAt(shown, 0, 0)).toEqual([255, 136, 0, 255]);
      expect(rgbaAt(shown, 0, 3)).toEqual([255, 255, 255, 255]);
    }
  });

  test("a photo is turned as its EXIF data says", async () => {
    const whiteThenBlack = { width: 2, height: 1, pixels: [255, 255, 255, 255, 0, 0, 0, 255] };
    const { bytes, ...file } = await encode(page, "turned.jpg", "image/jpeg", whiteThenBlack, [32, 16]);
    // An APP1 segment of 34 bytes: "Exif", a big-endian TIFF header, and one entry, orientation 6, which is clockwise.
    const parts = ["ffe10022", "457869660000", "4d4d002a00000008", "0001", "011200030000000100060000", "00000000"];
    const exif = Buffer.from(parts.join(""), "hex");
    await give(page, { ...file, bytes: Buffer.concat([bytes.subarray(0, 2), exif, bytes.subarray(2)]) });
    expect(await page.textContent("#original .detail")).toBe("16 × 32 pixels");
    const shown = await imageIn(page, "cpu");
    expect(rgbaAt(shown, 0, 0)[0]).toBeGreaterThan(250);
    expect(rgbaAt(shown, 3, 0)[0]).toBeLessThan(5);
  });
});

describe("scrolled to the end, a message is in view and says what was used", () => {
  const notes = textFile("<i>notes</i>.txt", "text/plain", "no picture");
  beforeAll(async () => {
    await give(page, png);
    await page.setViewportSize({ width: 390, height: 500 });
  });

  test.each([
    ["a text file", [notes], /^“<i>notes<\/i>.txt” is not a picture.* Still showing “speckle.png”.$/, png.name],
    ["a link", "https://example.com/cat.png", /^That was a link.* Still showing “speckle.png”.$/, png.name],
    ["several files", [notes, { ...png, name: "b.png" }, png], /Of the 3 files, it used “b.png”.$/, "b.png"],
  ])("%s", async (_, dropped, message, used) => {
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await drop(page, dropped);
    await settled(page);
    expect(await notice(page)).toMatch(message);
    expect(await nameShown()).toBe(used);
    expect([await isInView(page, "h1"), await isInView(page, "#notice")]).toEqual([false, true]);
    await page.keyboard.press("Escape");
    expect(await isInView(page, "#notice")).toBe(false);
  });
});

test("the keyboard reaches every control", async () => {
  await page.focus("[name=effect]:checked");
  await page.keyboard.press("ArrowRight");
  await settled(page);
  expect(await page.textContent("#listings h3")).toBe("kernels/blur.ts");

  const stops = [];
  while (stops.length < 5) {
    await page.keyboard.press("Tab");
    stops.push(await page.evaluate(() => document.activeElement.id || document.activeElement.name));
  }
  expect(stops).toEqual(["choose", "camera", "sample", "tab", "listings"]);

  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.press("#choose", "Enter")]);
  await chooser.setFiles({ name: "chosen.png", mimeType: png.type, buffer: png.bytes });
  await expect.poll(nameShown).toBe("chosen.png");
});
