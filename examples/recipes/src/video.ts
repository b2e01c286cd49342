import { type Device, ResizableImage } from "@halyard/core";
import { inputImage, kernel, outputImage } from "@halyard/core/kernel";
import { present, writeExternalImage } from "@halyard/webgpu";

const RGBA = "rgba8unorm";

const swapRedAndBlue = kernel({ from: inputImage(RGBA), to: outputImage(RGBA) }, ({ from, to }, [y, x]) => {
  const [red, green, blue, alpha] = from.at(y, x);
  to.set([y, x], [blue, green, red, alpha]);
});

/** Decodes a video, runs the kernel on each frame, shows the result, and hands it to a configured encoder. */
export async function filterVideo(
  video: { config: VideoDecoderConfig; chunks: Iterable<EncodedVideoChunk> },
  { device, canvas, encoder }: { device: Device; canvas: HTMLCanvasElement; encoder: VideoEncoder },
): Promise<void> {
  using decoded = new ResizableImage(device, RGBA);
  using filtered = new ResizableImage(device, RGBA);

  function filter(frame: VideoFrame): void {
    const { displayWidth: width, displayHeight: height, timestamp } = frame;
    const [from, to] = [decoded.resize(width, height), filtered.resize(width, height)];
    writeExternalImage(from, frame);
    device.stream.launch(swapRedAndBlue, [height, width], { from, to });
    present(to, canvas);
    device.stream.external(() => {
      const shown = new VideoFrame(canvas, { timestamp });
      encoder.encode(shown);
      shown.close();
    });
  }

  // What a decoder's callback throws reaches no caller, so it is kept for the end.
  const errors: unknown[] = [];
  const output = (frame: VideoFrame): void => {
    try {
      filter(frame);
    } catch (error) {
      errors.push(error);
    } finally {
      frame.close();
    }
  };
  const decoder = new VideoDecoder({ output, error: (error) => errors.push(error) });
  decoder.configure(video.config);
  for (const chunk of video.chunks) decoder.decode(chunk);
  await decoder.flush();
  decoder.close();
  if (errors.length > 0) throw errors[0];
  await device.synchronize();
  await encoder.flush();
}
