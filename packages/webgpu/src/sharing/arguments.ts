// Checks of what users pass to this package's own functions.

import { type Device, DeviceImage, HalyardError, type OnStream, Stream } from "@halyard/core";
import { typeNameOf, wrongType } from "../handles.ts";

/** The GPUDevice behind the argument `name`. */
export function gpuDeviceOf({ device }: { device: Device }, name: string): GPUDevice {
  if (device.info.platform === "webgpu") return device.native as GPUDevice;
  throw new HalyardError("INVALID_ARGUMENT", `${name} must be on a webgpu device, but is on ${device.name}`);
}

/** Checks the image and the options of `method`, and gives where its work goes. */
export function placeOf(method: string, image: DeviceImage, options: OnStream): { gpu: GPUDevice; stream: Stream } {
  if (!(image instanceof DeviceImage)) throw wrongType("image", "a DeviceImage", image);
  if (typeNameOf(options) !== "Object") throw wrongType("options", "an object, such as { stream }", options);
  const gpu = gpuDeviceOf(image, "image");
  const { stream = image.device.stream, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown !== undefined) {
    throw new HalyardError("INVALID_ARGUMENT", `${method} has no option ${JSON.stringify(unknown)}, only stream`);
  }
  if (!(stream instanceof Stream)) throw wrongType("stream", "a Stream", stream);
  if (stream.device === image.device) return { gpu, stream };
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `stream must be of the image's device, but is of another ${stream.device.name}`,
  );
}
