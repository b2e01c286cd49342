import { HalyardError, type ImageDescription, type ImageFormat } from "@halyard/core";
import { type ImageImpl, PIXEL_LAYOUTS } from "@halyard/core/plugin";
import { TextureUsage } from "../flags.ts";
import { checkHandle } from "../handles.ts";
import { BorrowedResource, OwnedResource, type Resource } from "./resource.ts";

/** All of them: rendering is for the caller's own passes, and for `copyExternalImageToTexture`. */
const IMAGE_USAGE = Object.values(TextureUsage).reduce<number>((all, usage) => all | usage, 0);

const views = new WeakMap<GPUTexture, GPUTextureView>();

/** The first mip level. It is the same object each time, so that bind groups can be reused. */
export function viewOf(texture: GPUTexture): GPUTextureView {
  const view = views.get(texture) ?? texture.createView({ mipLevelCount: 1 });
  views.set(texture, view);
  return view;
}

/** The first mip level of a GPUTexture. */
export class WebGpuImage implements ImageImpl {
  readonly resource: Resource<GPUTexture>;
  readonly description: ImageDescription;
  readonly free: () => void;

  constructor(resource: Resource<GPUTexture>, onFree: () => void) {
    const { width, height, format } = resource.native;
    this.resource = resource;
    this.description = { width, height, format: format as ImageFormat };
    this.free = () => {
      resource.destroy();
      onFree();
    };
  }

  get native(): GPUTexture {
    return this.resource.native;
  }

  get view(): GPUTextureView {
    return viewOf(this.native);
  }

  /** Gives the resource for a command that needs `usage`, which a wrapped texture may lack. */
  resourceFor(usage: keyof typeof TextureUsage): Resource {
    checkUsage(this.native, usage);
    return this.resource;
  }
}

export function checkUsage(texture: GPUTexture, usage: keyof typeof TextureUsage): void {
  if (texture.usage & TextureUsage[usage]) return;
  throw new HalyardError(
    "INVALID_ARGUMENT",
    `this command needs a GPUTexture that was created with the usage ${usage}`,
  );
}

export function createTexture(device: GPUDevice, { width, height, format }: ImageDescription): Resource<GPUTexture> {
  const descriptor = { label: "halyard image", size: [width, height], format, usage: IMAGE_USAGE };
  return new OwnedResource(device, width * height * PIXEL_LAYOUTS[format].bytes, () =>
    device.createTexture(descriptor),
  );
}

/** Checks the caller's GPUTexture. */
export function borrowTexture(native: unknown): Resource<GPUTexture> {
  const texture = checkHandle(native, "GPUTexture", "the handle given to wrapImage");
  const { format, dimension, depthOrArrayLayers, sampleCount } = texture;
  if (!Object.hasOwn(PIXEL_LAYOUTS, format)) {
    const formats = Object.keys(PIXEL_LAYOUTS).join(", ");
    throw new HalyardError(
      "INVALID_ARGUMENT",
      `wrapImage takes the formats ${formats}, but the GPUTexture is ${format}`,
    );
  }
  if (dimension !== "2d" || depthOrArrayLayers !== 1 || sampleCount !== 1) {
    throw new HalyardError(
      "INVALID_ARGUMENT",
      "wrapImage takes a 2d GPUTexture with 1 layer and 1 sample, " +
        `but this is ${dimension} with ${depthOrArrayLayers} and ${sampleCount}`,
    );
  }
  return new BorrowedResource(texture);
}
