// The functions given to `inPage` run in Chromium, with the globals of frames/main.ts.

import { afterAll, afterEach, expect, test } from "vitest";
import { buildSite } from "../support/chromium.ts";

const site = await buildSite(new URL("frames", import.meta.url));
const { page, errors } = await site.visit({ isolated: false });
afterAll(() => site.close());
afterEach(() => expect(errors).toEqual([]));

const pixels = (seed) => Array.from({ length: 24 }, (_, at) => (at % 4 === 3 ? 255 : seed + 7 * at));
const inverted = (seed) => pixels(seed).map((byte, at) => (at % 4 === 3 ? 255 : 255 - byte));

/** Runs `body` on a new device, on which no command may fail. */
async function inPage(body, argument) {
  const device = await page.evaluateHandle(() => openDevice("webgpu"));
  const result = await device.evaluate(body, argument);
  await device.evaluate((device) => device.synchronize().finally(() => device.close()));
  return result;
}

test("frames that are closed while their kernel compiles each reach the canvas, from the first", async () => {
  const { frames, liveImages } = await inPage(async (device) => {
    const [from, to, invert, canvas] = [
      imageOn(device),
      imageOn(device),
      newInvert(),
      document.createElement("canvas"),
    ];
    const frames = [0, 1, 2, 3].map((seed) => {
      const frame = frameOf(seed);
      writeExternalImage(from, frame);
      frame.close();
      device.stream.launch(invert, [2, 3], { from, to });
      return presented(to, canvas);
    });
    return { frames: await Promise.all(frames), liveImages: device.memoryStats().liveAllocations };
  });
  expect(frames).toEqual([0, 1, 2, 3].map(inverted));
  expect(liveImages).toBe(2);
});

test("the canvas keeps the first frame on screen, though it was drawn after the call", async () => {
  await page.evaluate(async () => {
    const device = await openDevice("webgpu");
    const [from, to] = [imageOn(device), imageOn(device)];
    writeExternalImage(from, frameOf(5));
    device.stream.launch(newInvert(), [2, 3], { from, to });
    present(to, document.body.appendChild(document.createElement("canvas")));
    to.dispose();
    await device.synchronize();
  });
  const screenshot = [...(await page.locator("canvas").screenshot())];
  const onScreen = await page.evaluate(
    async (bytes) => shown(await createImageBitmap(new Blob([Uint8Array.from(bytes)]))),
    screenshot,
  );
  expect(onScreen).toEqual(inverted(5));
});

/** Runs 20 frames with no await between them, after a first, and counts the WebGPU calls of the 20. */
async function countLoop(device, hasFreshImages) {
  const [invert, canvas, kept] = [newInvert(), new OffscreenCanvas(1, 1), [imageOn(device), imageOn(device)]];
  const step = (seed) => {
    const [from, to] = hasFreshImages ? [imageOn(device), imageOn(device)] : kept;
    const frame = frameOf(seed);
    writeExternalImage(from, frame);
    frame.close();
    device.stream.launch(invert, [2, 3], { from, to });
    const result = presented(to, canvas);
    if (hasFreshImages) for (const image of [to, from]) image.dispose();
    return result;
  };
  await step(0).then(() => device.synchronize());

  const calls = {};
  const count = (object, name) => {
    const original = object[name];
    object[name] = (...args) => {
      calls[name] = (calls[name] ?? 0) + 1;
      return original.apply(object, args);
    };
  };
  const gpu = device.native;
  for (const name in gpu) if (name.startsWith("create")) count(gpu, name);
  for (const name of ["writeTexture", "copyExternalImageToTexture"]) count(gpu.queue, name);
  count(canvas.getContext("webgpu"), "configure");
  return { calls, last: await Array.from({ length: 20 }, (_, seed) => step(seed)).at(-1) };
}

test("a running loop creates nothing that lasts, and moves no pixel through the host", async () => {
  const { calls, last } = await inPage(countLoop, false);
  expect(last).toEqual(inverted(19));
  expect(calls).toEqual({ copyExternalImageToTexture: 20, createCommandEncoder: 40 });
});

test("a loop that creates and disposes its images runs in constant memory", async () => {
  const { calls, last } = await inPage(countLoop, true);
  expect(last).toEqual(inverted(19));
  expect(calls.createTexture).toBe(2);
});

test("every kind of source gives its pixels", async () => {
  const results = await inPage(async (device) => {
    const data = new ImageData(pixelsOf(9), 3);
    const [element, offscreen] = [document.createElement("canvas"), new OffscreenCanvas(3, 2)];
    Object.assign(element, { width: 3, height: 2 });
    for (const canvas of [element, offscreen]) canvas.getContext("2d").putImageData(data, 0, 0);
    const img = Object.assign(new Image(30, 20), { src: element.toDataURL() });
    await img.decode();
    const sources = [data, element, offscreen, img, await createImageBitmap(data), frameOf(9)];
    return Promise.all(
      sources.map(async (source) => {
        const image = imageOn(device);
        writeExternalImage(image, source);
        return [...(await image.read())];
      }),
    );
  });
  expect(results).toEqual(Array(6).fill(pixels(9)));
});

test("a playing video gives its frame, at the video's size and not the element's", async () => {
  const result = await inPage(async (device) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 4, height: 2 });
    const video = Object.assign(document.createElement("video"), { muted: true, width: 40, height: 20 });
    video.srcObject = canvas.captureStream();
    Object.assign(canvas.getContext("2d"), { fillStyle: "rgb(200 100 50)" }).fillRect(0, 0, 4, 2);
    await video.play();
    const image = device.createImage({ width: 4, height: 2, format: "rgba8unorm" });
    writeExternalImage(image, video);
    return [...(await image.read()).subarray(-4)];
  });
  // A video holds its colours as YUV.
  expect(result).toEqual([200, 100, 50, 255].map((byte) => expect.closeTo(byte, -1)));
});

test("every format goes in and out, and one channel shows as grey", async () => {
  const results = await inPage((device) =>
    Promise.all(
      ["rgba8unorm", "rgba16float", "rgba32float", "r32float"].map((format) => {
        const image = imageOn(device, format);
        writeExternalImage(image, frameOf(1));
        return presented(image, new OffscreenCanvas(1, 1));
      }),
    ),
  );
  const grey = pixels(1).map((byte, at, all) => (at % 4 === 3 ? byte : all[at - (at % 4)]));
  expect(results).toEqual([pixels(1), pixels(1), pixels(1), grey]);
});

test("a resizable image shows only its current size", async () => {
  const result = await inPage(async (device) => {
    const [storage, canvas] = [new ResizableImage(device, "rgba8unorm"), new OffscreenCanvas(1, 1)];
    await presented(storage.resize(8, 8), canvas);
    const image = storage.resize(3, 2);
    const release = hold(device.stream);
    writeExternalImage(image, frameOf(2));
    release();
    return presented(image, canvas);
  });
  expect(result).toEqual(pixels(2));
});

test("a canvas's own configuration is kept, also when it was another device's", async () => {
  const { result, configuration } = await inPage(async (device) => {
    const canvas = new OffscreenCanvas(1, 1);
    const context = canvas.getContext("webgpu");
    const other = await (await navigator.gpu.requestAdapter()).requestDevice();
    context.configure({
      device: other,
      format: "rgba16float",
      alphaMode: "premultiplied",
      usage: GPUTextureUsage.COPY_DST,
    });
    const image = device.createImage({ width: 1, height: 1, format: "rgba8unorm" });
    image.write(Uint8Array.of(255, 0, 85, 51));
    const result = await presented(image, canvas);
    const { format, alphaMode } = context.getConfiguration();
    return { result, configuration: { format, alphaMode } };
  });
  expect(result).toEqual([255, 0, 85, 51]);
  expect(configuration).toEqual({ format: "rgba16float", alphaMode: "premultiplied" });
});

test("a wrapped texture takes a frame as it takes any copy, and present names the usage that it lacks", async () => {
  const { written, failure } = await inPage(async (device) => {
    const usage = GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST;
    const image = device.wrapImage(device.native.createTexture({ size: [3, 2], format: "rgba8unorm", usage }));
    writeExternalImage(image, frameOf(6));
    const written = [...(await image.read())];
    present(image, new OffscreenCanvas(1, 1));
    return { written, failure: await device.synchronize().catch(({ message }) => message) };
  });
  expect(written).toEqual(pixels(6));
  expect(failure).toContain("created with the usage TEXTURE_BINDING");
});

test("both keep program order across streams", async () => {
  const { before, after, onCanvas } = await inPage(async (device) => {
    const [image, other, canvas, slow] = [
      imageOn(device),
      imageOn(device),
      new OffscreenCanvas(1, 1),
      device.createStream(),
    ];
    writeExternalImage(image, frameOf(1));
    writeExternalImage(other, frameOf(3));
    const release = hold(slow);
    const before = image.read({ stream: slow });
    present(image, canvas, { stream: slow });
    present(other, canvas);
    writeExternalImage(image, frameOf(2));
    const after = image.read();
    release();
    const results = { before: [...(await before)], after: [...(await after)] };
    return { ...results, onCanvas: shown(canvas) };
  });
  expect({ before, after, onCanvas }).toEqual({ before: pixels(1), after: pixels(2), onCanvas: pixels(3) });
});

test.each([false, true])("mistakes throw at the call and leave the image as it was; held: %s", async (isHeld) => {
  const { refusals, kept, liveImages } = await inPage(async (device, isHeld) => {
    const [cpu, second] = [await openDevice("cpu"), await openDevice("webgpu")];
    const [image, disposed, closed, flat] = [imageOn(device), imageOn(device), frameOf(0), new OffscreenCanvas(1, 1)];
    const transferred = document.createElement("canvas");
    transferred.transferControlToOffscreen();
    flat.getContext("2d");
    closed.close();
    disposed.dispose();
    writeExternalImage(image, frameOf(4));
    const release = isHeld ? hold(device.stream) : () => {};
    const refusals = [
      () => writeExternalImage(image, closed),
      () => writeExternalImage(image, document.createElement("video")),
      () => writeExternalImage(image, Object.assign(new Image(), { srcset: "data:,a 2x" })),
      () => writeExternalImage(image, new ImageData(2, 3)),
      () => writeExternalImage(image, new Uint8Array(24)),
      () => writeExternalImage(image, new OffscreenCanvas(3, 2)),
      () => writeExternalImage(frameOf(0), image),
      () => writeExternalImage(imageOn(cpu), frameOf(0)),
      () => writeExternalImage(disposed, frameOf(0)),
      () => writeExternalImage(image, frameOf(0), { flipY: true }),
      () => writeExternalImage(image, frameOf(0), device.stream),
      () => present(image, new OffscreenCanvas(1, 1), { stream: second.stream }),
      () => present(image, null),
      () => present(image, flat),
      () => present(image, transferred),
      () => device.stream.capture(() => present(image, new OffscreenCanvas(1, 1))),
    ].map(refusalOf);
    release();
    return { refusals, kept: [...(await image.read())], liveImages: device.memoryStats().liveAllocations };
  }, isHeld);
  expect(refusals).toEqual(
    [
      /^INVALID_ARGUMENT: the VideoFrame has no pixels: it is closed/,
      /^INVALID_ARGUMENT: the HTMLVideoElement has no pixels.*not yet loaded/,
      /^INVALID_ARGUMENT: an img with a srcset.*createImageBitmap/,
      /^INVALID_ARGUMENT: the ImageData is 2×3, but the image is 3×2/,
      /^INVALID_ARGUMENT: source must be a VideoFrame.*Uint8Array/,
      /^INVALID_ARGUMENT: the browser cannot copy from the OffscreenCanvas/,
      /^INVALID_ARGUMENT: image must be a DeviceImage.*VideoFrame/,
      /^INVALID_ARGUMENT: image must be on a webgpu device, but is on cpu:0/,
      /^DISPOSED: /,
      /^INVALID_ARGUMENT: .*no option "flipY"/,
      /^INVALID_ARGUMENT: options must be an object, such as { stream }/,
      /^INVALID_ARGUMENT: stream must be of the image's device/,
      /^INVALID_ARGUMENT: canvas must be an HTMLCanvasElement.*Null/,
      /^INVALID_ARGUMENT: the canvas already has a context/,
      /^INVALID_ARGUMENT: the canvas was transferred/,
      /^INVALID_ARGUMENT: .*capture/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(kept).toEqual(pixels(4));
  expect(liveImages).toBe(1);
});
