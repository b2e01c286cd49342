import { openDevice } from "@halyard/core";
import { expect } from "chai";
import { filterVideo } from "../../src/video.ts";
import { pixelsOf, pixelsOnScreen } from "./canvas.ts";

const CONFIG = { codec: "vp8", width: 64, height: 48, bitrate: 4_000_000 };
const { width, height } = CONFIG;
const TIMESTAMPS = [0, 1, 2, 3, 4, 5].map((index) => index * 40_000);

/** Two lossy encodings move a flat colour by less than this, and one frame's colours are further from the next's. */
const TOLERANCE = 12;

/** A frame has one colour in its top left quarter, and another elsewhere. */
const coloursOf = (index: number) => ({ corner: [230 - 35 * index, 60, 20], rest: [30, 200, 40 + 35 * index] });

function drawFrame(index: number, timestamp: number): VideoFrame {
  const context = new OffscreenCanvas(width, height).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const { corner, rest } = coloursOf(index);
  context.fillStyle = `rgb(${rest})`;
  context.fillRect(0, 0, width, height);
  context.fillStyle = `rgb(${corner})`;
  context.fillRect(0, 0, width / 2, height / 2);
  return new VideoFrame(context.canvas, { timestamp });
}

function expectFiltered(pixels: Uint8ClampedArray, index: number, what: string): void {
  const { corner, rest } = coloursOf(index);
  const samples = [
    { x: 8, y: 8, colour: corner },
    { x: width - 8, y: 8, colour: rest },
    { x: 8, y: height - 8, colour: rest },
  ];
  for (const { x, y, colour } of samples) {
    for (const [channel, value] of colour.toReversed().entries()) {
      const where = `${what} ${index}, channel ${channel} at (${x}, ${y})`;
      expect(pixels[(y * width + x) * 4 + channel], where).to.be.closeTo(value, TOLERANCE);
    }
  }
}

/** An encoder, and what it has put out so far. */
function record() {
  const video = { chunks: [] as EncodedVideoChunk[], config: CONFIG as VideoDecoderConfig };
  const encoder = new VideoEncoder({
    output(chunk, metadata) {
      video.chunks.push(chunk);
      video.config = metadata?.decoderConfig ?? video.config;
    },
    error: reportError,
  });
  encoder.configure(CONFIG);
  return { encoder, video };
}

async function framesOf({ chunks, config }: ReturnType<typeof record>["video"]) {
  const frames: { timestamp: number; pixels: Uint8ClampedArray }[] = [];
  const decoder = new VideoDecoder({
    output(frame) {
      frames.push({ timestamp: frame.timestamp, pixels: pixelsOf(frame, width, height) });
      frame.close();
    },
    error: reportError,
  });
  decoder.configure(config);
  for (const chunk of chunks) decoder.decode(chunk);
  await decoder.flush();
  decoder.close();
  return frames;
}

export async function check(): Promise<void> {
  const original = record();
  for (const [index, timestamp] of TIMESTAMPS.entries()) {
    const frame = drawFrame(index, timestamp);
    original.encoder.encode(frame);
    frame.close();
  }
  await original.encoder.flush();

  await using device = await openDevice("webgpu");
  const canvas = document.body.appendChild(document.createElement("canvas"));
  const { encoder, video } = record();
  // The device has not compiled the kernel yet, so the first frames arrive while its stream is held.
  await filterVideo(original.video, { device, canvas, encoder });

  expectFiltered(await pixelsOnScreen(), TIMESTAMPS.length - 1, "the screen at frame");
  const frames = await framesOf(video);
  expect(frames.map(({ timestamp }) => timestamp)).to.eql(TIMESTAMPS);
  for (const [index, { pixels }] of frames.entries()) expectFiltered(pixels, index, "encoded frame");
}
