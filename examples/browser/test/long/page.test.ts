import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { buildSite } from "../../../../packages/webgpu/test/support/chromium.ts";
import { distance, shrink, speckle } from "../support/references.ts";
import { drop, encode, FAKE_CAMERA, give, imageIn, notice, pick, settled, type Upload } from "../support/visitor.ts";

const site = await buildSite(new URL("../..", import.meta.url), { args: FAKE_CAMERA });
afterAll(() => site.close());

/** Runs in the page before its own code, and records in `seen` what that asks of the browser. */
function watch() {
  const seen = { devices: [], tracks: [], uploadedWidths: [], drawnWidths: [], frames: 0 };
  Object.assign(globalThis, { seen });
  function after({ prototype }, method, record) {
    const original = prototype[method];
    prototype[method] = function (...args) {
      const result = original.apply(this, args);
      record(result, args);
      return result;
    };
  }
  after(GPUAdapter, "requestDevice", async (device) => seen.devices.push(await device));
  after(GPUQueue, "copyExternalImageToTexture", (_, [{ source }]) => seen.uploadedWidths.push(source.width));
  after(MediaDevices, "getUserMedia", async (stream) => seen.tracks.push(...(await stream).getTracks()));
  after(OffscreenCanvasRenderingContext2D, "drawImage", (_, [source]) => {
    if (source instanceof HTMLVideoElement) seen.frames++;
    else seen.drawnWidths.push(source.width);
  });
}

describe("with both devices", async () => {
  const { page, errors } = await site.visit({ isolated: true, before: watch });
  const picture = speckle(48, 32);
  const small = await encode(page, "small.png", "image/png", picture);
  const text = (selector: string) => page.textContent(selector);
  const press = (selector: string) => page.$eval(selector, (button) => button.click());

  beforeAll(() => pick(page, "resize"));
  afterAll(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });

  async function expectSmallOnBoth() {
    expect(await text("#original h2")).toBe(small.name);
    for (const card of ["cpu", "webgpu"]) expect(distance(await imageIn(page, card), shrink(picture, 8))).toBe(0);
    expect(await text("#verdict h2")).toBe("The results agree");
  }

  describe("a photo of 6000 × 4000", () => {
    let large: Upload;
    beforeAll(async () => {
      large = await encode(page, "large.jpg", "image/jpeg", picture, [6000, 4000]);
    });

    test("is skipped when a later drop supersedes it", async () => {
      await page.evaluate(() => seen.uploadedWidths.splice(0));
      await drop(page, [large], [large], [large], [small]);
      await settled(page);
      await expectSmallOnBoth();
      expect(await page.evaluate(() => seen.uploadedWidths)).toEqual([picture.width]);
    });

    test("shows its name and a spinner at once, and is read off the page's thread", async () => {
      expect(await drop(page, [large])).toEqual({ name: "large.jpg", hasSpinner: true });
      await settled(page);
      expect(await text("#original .detail")).toBe("6000 × 4000, shrunk to 1280 × 853");
      expect(await text("#verdict p")).toBe("All 17,120 pixels are identical.");
      expect(await page.evaluate(() => [...seen.drawnWidths, ...seen.uploadedWidths])).not.toContain(6000);
    });
  });

  test("a photo past both devices' limits is shrunk, and the page says so", async () => {
    await give(page, await encode(page, "wide.png", "image/png", picture, [17_000, 2]));
    expect(await text("#original .detail")).toBe("17000 × 2, shrunk to 1280 × 1");
    expect(await text("#verdict h2")).toBe("The results agree");
  });

  test("a lost device says so, and starts again at the next choice", async () => {
    await give(page, small);
    await page.evaluate(async () => {
      seen.devices.at(-1).destroy();
      await seen.devices.at(-1).lost;
    });
    await pick(page, "edges");
    expect(await text("#webgpu .problem")).toMatch(/^This device stopped working/);
    expect([await page.isVisible("#webgpu canvas"), await text("#verdict h2")]).toEqual([false, "Nothing to compare"]);
    await pick(page, "resize");
    await expectSmallOnBoth();
  });

  describe("the camera", () => {
    const frames = () => page.evaluate(() => seen.frames);
    const liveTracks = () => page.evaluate(() => seen.tracks.filter((track) => track.readyState === "live").length);

    async function start() {
      const before = await frames();
      await press("#camera");
      await expect.poll(frames).toBeGreaterThan(before + 1);
      expect([await text("#camera"), await liveTracks()]).toEqual(["Stop the camera", 1]);
    }

    test("runs the chosen kernel on both devices until it is stopped", async () => {
      await start();
      expect(await text("#original .detail")).toBe("640 × 480 pixels");
      await pick(page, "edges");
      const before = await imageIn(page, "cpu");
      expect(before.width).toBe(640);
      await expect.poll(async () => distance(await imageIn(page, "cpu"), before)).toBeGreaterThan(0);
      await press("#camera");
      expect([await text("#camera"), await liveTracks()]).toEqual(["Use the camera", 0]);
      await pick(page, "resize");
      expect(distance(await imageIn(page, "cpu"), await imageIn(page, "webgpu"))).toBe(0);
      expect(await text("#verdict h2")).toBe("The results agree");
    });

    test("takes no frame while a device is still at work on the last", async () => {
      await start();
      const takenMeanwhile = await page.evaluate(async () => {
        const { mapAsync } = GPUBuffer.prototype;
        const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
        GPUBuffer.prototype.mapAsync = function (...args) {
          reached.resolve();
          return mapAsync.apply(this, args).then(() => released.promise);
        };
        await reached.promise;
        const before = seen.frames;
        const video = Object.assign(document.createElement("video"), { muted: true });
        video.srcObject = new MediaStream([seen.tracks.at(-1)]);
        await video.play();
        for (let frame = 0; frame < 6; frame++) await new Promise((next) => video.requestVideoFrameCallback(next));
        video.srcObject = null;
        GPUBuffer.prototype.mapAsync = mapAsync;
        released.resolve();
        return seen.frames - before;
      });
      expect(takenMeanwhile).toBe(0);
      await press("#camera");
    });

    const hide = () => {
      Object.defineProperty(document, "hidden", { value: true, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
      delete document.hidden;
    };

    test.each([
      ["a photo is dropped", () => give(page, small)],
      ["the tab is hidden", () => page.evaluate(hide)],
      ["the page is left", () => page.evaluate(() => dispatchEvent(new Event("pagehide")))],
    ])("stops when %s", async (_, leave) => {
      await start();
      await leave();
      expect([await text("#camera"), await liveTracks()]).toEqual(["Use the camera", 0]);
    });

    test("stops when it is granted after the visitor has moved on", async () => {
      const granted = () => page.evaluate(() => seen.tracks.length);
      const before = await granted();
      await page.$eval("#camera", (button) => [button.click(), button.click()]);
      await expect.poll(granted).toBe(before + 1);
      expect(await liveTracks()).toBe(0);
    });

    test("says so when it is unplugged", async () => {
      await start();
      await page.evaluate(() => seen.tracks.at(-1).dispatchEvent(new Event("ended")));
      await expect.poll(() => notice(page)).toMatch(/^The camera was disconnected/);
      expect(await text("#camera")).toBe("Use the camera");
    });

    test.each([
      ["NotAllowedError", /^This page may not use the camera.* Still showing “small.png”.$/],
      ["NotFoundError", /^No camera was found/],
      ["NotReadableError", /Another program may be using it/],
    ])("puts %s in a visitor's words", async (name, message) => {
      await give(page, small);
      await page.evaluate((name) => {
        navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException("refused", name));
      }, name);
      await press("#camera");
      await settled(page);
      expect(await notice(page)).toMatch(message);
      expect([await text("#camera"), await text("#original h2")]).toEqual(["Use the camera", small.name]);
    });
  });
});

async function visit(before: () => void) {
  const { page, errors } = await site.visit({ isolated: false, before });
  onTestFinished(() => page.close());
  return { page, errors };
}

test("with no WebGPU, isolation or Symbol.dispose, cpu runs and the page says what is missing", async () => {
  const { page, errors } = await visit(() => {
    delete Navigator.prototype.gpu;
    const { dispose, asyncDispose, ...older } = Object.getOwnPropertyDescriptors(Symbol);
    globalThis.Symbol = Object.defineProperties(Symbol.bind(), older);
  });
  await settled(page);
  expect(await page.textContent("#cpu .time")).toMatch(/ ms$/);
  expect(await page.textContent("#cpu .about")).toBe("WebAssembly SIMD on 1 thread");
  expect(await page.textContent("#webgpu .problem")).toMatch(/^This browser has no WebGPU/);
  expect(await page.textContent("#verdict h2")).toBe("Nothing to compare");
  expect(errors).toEqual([]);
});

test("while requestAdapter does not settle, cpu runs; a late adapter joins in", async () => {
  const { page, errors } = await visit(() => {
    const { requestAdapter } = GPU.prototype;
    const { promise, resolve } = Promise.withResolvers();
    GPU.prototype.requestAdapter = (options) => promise.then(() => requestAdapter.call(navigator.gpu, options));
    Object.assign(globalThis, { answer: resolve });
  });
  await expect.poll(() => page.textContent("#cpu .time")).toMatch(/ ms$/);
  await pick(page, "resize");
  expect((await imageIn(page, "cpu")).width).toBe(100);
  expect(await page.textContent("#webgpu .problem")).toMatch(/^The browser has not answered/);

  await page.evaluate(() => answer());
  await expect.poll(() => page.textContent("#verdict h2")).toBe("The results agree");
  expect(errors).toEqual([]);
});
