import type { DeviceImage } from "@halyard/core";
import { type Camera, ExternalTexture, type Scene, WebGPURenderer } from "three/webgpu";

/** Makes a three.js renderer on the image's device, and a texture that is the image itself. */
export async function shareWithThree(image: DeviceImage, canvas: HTMLCanvasElement) {
  const renderer = new WebGPURenderer({ canvas, device: image.device.native as GPUDevice });
  await renderer.init();
  return {
    renderer,
    texture: new ExternalTexture(image.native as GPUTexture),
    /** Draws the image as the launches before this call leave it. */
    render(scene: Scene, camera: Camera): void {
      image.device.stream.external(() => renderer.render(scene, camera), { reads: [image] });
    },
  };
}
