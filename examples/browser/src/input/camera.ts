import { InputError, type Picture, toPicture } from "./picture.ts";

const REFUSALS: Record<string, string> = {
  NotAllowedError: "This page may not use the camera. Allow it in the browser's settings for this site, and try again.",
  NotFoundError: "No camera was found.",
};

async function openCamera(): Promise<MediaStream> {
  if (navigator.mediaDevices === undefined) throw new InputError("The camera works only on a page served over HTTPS.");
  return navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } }).catch(({ name }: Error) => {
    throw new InputError(REFUSALS[name] ?? "The camera did not start. Another program may be using it.");
  });
}

/**
 * The camera's frames, until `signal` aborts. A frame is taken only when the caller asks for the next, so a slow device
 * skips frames and none pile up.
 */
export async function* cameraFrames(signal: AbortSignal): AsyncGenerator<Picture> {
  const stream = await openCamera();
  const [track] = stream.getVideoTracks() as [MediaStreamTrack];
  const video = document.createElement("video");
  Object.assign(video, { srcObject: stream, muted: true, playsInline: true });
  let wake = (): void => {};
  function stop(): void {
    track.stop();
    video.srcObject = null;
    wake();
  }
  signal.addEventListener("abort", stop);
  track.addEventListener("ended", stop);
  try {
    // The visitor may have moved on while the browser asked for permission.
    if (signal.aborted) return;
    await video.play();
    while (track.readyState === "live") {
      yield toPicture(video, { width: video.videoWidth, height: video.videoHeight });
      if (track.readyState !== "live") break;
      await new Promise<void>((resolve) => {
        wake = resolve;
        video.requestVideoFrameCallback(() => resolve());
      });
    }
    if (!signal.aborted) throw new InputError("The camera was disconnected.");
  } finally {
    stop();
  }
}
