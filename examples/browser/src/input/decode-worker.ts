// Decodes one file, and replies with its Picture, or with undefined. A large photo would freeze the page's own thread.

import { toPicture } from "./picture.ts";

addEventListener("message", async ({ data: file }: MessageEvent<File>) => {
  try {
    // Unlike an <img>, this refuses a file that is cut short. It turns a photo upright too.
    const bitmap = await createImageBitmap(file);
    const picture = toPicture(bitmap, { width: bitmap.width, height: bitmap.height });
    postMessage(picture, { transfer: [picture.bitmap, picture.pixels.buffer] });
  } catch {
    postMessage(undefined);
  }
});
