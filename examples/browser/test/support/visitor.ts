// What a visitor does on the page, and sees.

import type { Image } from "./references.ts";

export const FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"];

export interface Upload {
  name: string;
  type: string;
  bytes: Buffer;
}

export const textFile = (name: string, type: string, text: string): Upload => ({
  name,
  type,
  bytes: Buffer.from(text),
});

export const settled = (page) =>
  page.waitForFunction(() => document.querySelector("[aria-busy=true]") === null, null, {
    timeout: 100_000,
    polling: 20,
  });

/** Has the browser encode an image, stretched to `size` if that is given. */
export async function encode(page, name: string, type: string, image: Image, size = [image.width, image.height]) {
  const url = await page.evaluate(
    ({ type, width, pixels, size }) => {
      const [small, canvas] = [document.createElement("canvas"), document.createElement("canvas")];
      const data = new ImageData(Uint8ClampedArray.from(pixels), width);
      [small.width, small.height, canvas.width, canvas.height] = [data.width, data.height, ...size];
      small.getContext("2d", { willReadFrequently: true }).putImageData(data, 0, 0);
      const context = canvas.getContext("2d", { willReadFrequently: true });
      context.imageSmoothingEnabled = false;
      context.drawImage(small, 0, 0, ...size);
      return canvas.toDataURL(type);
    },
    { type, width: image.width, pixels: Array.from(image.pixels), size },
  );
  return { name, type, bytes: Buffer.from(url.split(",")[1], "base64") } satisfies Upload;
}

/** Makes one drop for each list of files, or link, with no pause. Gives what the page shows straight after the last. */
export function drop(page, ...drops: (Upload[] | string)[]) {
  const portable = (file: Upload) => ({ ...file, bytes: file.bytes.toString("base64") });
  return page.evaluate(
    (drops) => {
      for (const dropped of drops) {
        const dataTransfer = new DataTransfer();
        if (typeof dropped === "string") dataTransfer.setData("text/uri-list", dropped);
        else {
          for (const { name, type, bytes } of dropped) {
            dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name, { type }));
          }
        }
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      }
      return {
        name: document.querySelector("#original h2").textContent,
        hasSpinner: getComputedStyle(document.querySelector("#original .frame"), "::after").content !== "none",
      };
    },
    drops.map((dropped) => (typeof dropped === "string" ? dropped : dropped.map(portable))),
  );
}

export async function give(page, ...files: Upload[]) {
  await drop(page, files);
  await settled(page);
}

export async function pick(page, effect: string) {
  await page.$eval(`[name=effect][value=${effect}]`, (radio) => radio.click());
  await settled(page);
}

/** What the canvas of a card holds. */
export async function imageIn(page, card: string): Promise<Image> {
  const { width, height, bytes } = await page.$eval(`#${card} canvas`, async (canvas) => {
    const { width, height } = canvas;
    const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    // Drawn directly, a WebGPU canvas is blank once its frame is on the screen.
    context.drawImage(await createImageBitmap(await (await fetch(canvas.toDataURL())).blob()), 0, 0);
    const reader = new FileReader();
    reader.readAsDataURL(new Blob([context.getImageData(0, 0, width, height).data]));
    await new Promise((resolve) => reader.addEventListener("load", resolve));
    return { width, height, bytes: reader.result.split(",")[1] };
  });
  return { width, height, pixels: Buffer.from(bytes, "base64") };
}

export const rgbaAt = ({ width, pixels }: Image, y: number, x: number) =>
  [0, 1, 2, 3].map((channel) => pixels[4 * (y * width + x) + channel]);

export const isInView = (page, selector: string) =>
  page.$eval(selector, (element) => {
    const { top, left, bottom, right, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  });

export const notice = (page) => page.textContent("#notice p");
