// Where pictures come from: a file or the camera. Each choice ends the one before.

import { compare } from "./comparison.ts";
import { cameraFrames } from "./input/camera.ts";
import { decode } from "./input/decode.ts";
import { InputError, type Picture } from "./input/picture.ts";
import { chosen, find, setText } from "./view/dom.ts";
import { notify } from "./view/notice.ts";
import { showLoading, showOriginal } from "./view/original.ts";

let shown: { name: string; picture: Picture } | undefined;
let choice = new AbortController();
let isCameraOn = false;

function setCameraOn(isOn: boolean): void {
  isCameraOn = isOn;
  setText("#camera", isOn ? "Stop the camera" : "Use the camera");
  find("#camera").classList.toggle("on", isOn);
}

/** Ends the camera, or a file's decoding, and leaves the last picture in view. */
function endChoice(): void {
  choice.abort();
  choice = new AbortController();
  setCameraOn(false);
  if (shown !== undefined) showOriginal(shown.name, shown.picture);
}

/** Tells the visitor that what they gave was not used, and what is. */
export function refuse(reason: string): void {
  notify(shown === undefined ? reason : `${reason} Still showing “${shown.name}”.`);
}

async function play(name: string, status: string, open: (signal: AbortSignal) => AsyncIterable<Picture>) {
  endChoice();
  notify("");
  showLoading(name, status);
  const { signal } = choice;
  let continues = false;
  try {
    for await (const picture of open(signal)) {
      if (signal.aborted) return picture.bitmap.close();
      // A camera makes bitmaps faster than they would be collected.
      shown?.picture.bitmap.close();
      shown = { name, picture };
      showOriginal(name, picture);
      await compare({ picture, effect: chosen("effect"), continues });
      continues = true;
    }
  } catch (error) {
    if (signal.aborted) return;
    endChoice();
    if (!(error instanceof InputError)) console.warn(error);
    refuse(error instanceof InputError ? error.message : `“${name}” could not be opened.`);
  }
}

/** Takes the first picture among the files, and says which where there was a choice. */
export function useFiles(files: readonly File[]): void {
  const file = files.find(({ type }) => type.startsWith("image/")) ?? files[0];
  if (file === undefined) return;
  void play(file.name, "Opening…", async function* (signal) {
    yield await decode(file, signal);
  });
  if (files.length > 1)
    notify(`This page takes one picture at a time. Of the ${files.length} files, it used “${file.name}”.`);
}

export function stopCamera(): void {
  if (isCameraOn) endChoice();
}

export function toggleCamera(): void {
  if (isCameraOn) endChoice();
  else {
    void play("Camera", "Waiting for the camera…", cameraFrames);
    setCameraOn(true);
  }
}

/** Runs the chosen kernel on the picture that is in view. */
export function rerun(): void {
  if (shown !== undefined) void compare({ picture: shown.picture, effect: chosen("effect"), continues: false });
}
