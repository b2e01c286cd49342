import { openDevice } from "@halyard/core";
import { kernel, outputImage } from "@halyard/core/kernel";
import "@halyard/webgpu";
import { expect } from "chai";
import { Mesh, MeshBasicMaterial, OrthographicCamera, PlaneGeometry, Scene } from "three/webgpu";
import { shareWithThree } from "../../src/three.ts";
import { pixelsOf } from "./canvas.ts";
import { transfersOf } from "./traffic.ts";

const SIDE = 8;

const paint = kernel({ blue: "float32", image: outputImage("rgba8unorm") }, ({ blue, image }, [y, x]) => {
  image.set([y, x], [x.cast("float32").div(15), y.cast("float32").div(15), blue, 1]);
});

const srgbByteOf = (linear: number) =>
  255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * linear ** (1 / 2.4) - 0.055);

/** three.js takes the image as linear light, and puts its row 0 at the bottom of a plane. */
function expectPainted(pixels: Uint8ClampedArray, blue: number): void {
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) {
      for (const [channel, linear] of [x / 15, (SIDE - 1 - y) / 15, blue].entries()) {
        const where = `channel ${channel} at (${x}, ${y}), with blue ${blue}`;
        expect(pixels[(y * SIDE + x) * 4 + channel], where).to.be.closeTo(srgbByteOf(linear), 1.5);
      }
    }
  }
}

export async function check(): Promise<void> {
  await using device = await openDevice("webgpu");
  using image = device.createImage({ width: SIDE, height: SIDE, format: "rgba8unorm" });
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  const { renderer, texture, render } = await shareWithThree(image, canvas);
  const scene = new Scene().add(new Mesh(new PlaneGeometry(2, 2), new MeshBasicMaterial({ map: texture })));
  const camera = new OrthographicCamera(-1, 1, 1, -1, -1, 1);

  const blues = [0.2, 1, 0.6];
  const shown: Uint8ClampedArray[] = [];
  const transfers = await transfersOf([image.native as GPUTexture], () => {
    for (const blue of blues) {
      device.stream.launch(paint, [SIDE, SIDE], { blue, image });
      render(scene, camera);
      device.stream.external(() => void shown.push(pixelsOf(canvas, SIDE, SIDE)));
    }
    return device.synchronize();
  });

  expect(transfers, "transfers of the image").to.eql([]);
  for (const [at, blue] of blues.entries()) expectPainted(shown[at], blue);
  const reads = await transfersOf([image.native as GPUTexture], async () => void (await image.read()));
  expect(reads, "the watch sees a read").to.include("copyTextureToBuffer");
  await renderer.dispose();
}
