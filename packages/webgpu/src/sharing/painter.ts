import { FRAGMENT_STAGE } from "../flags.ts";
import { checkUsage, viewOf } from "../memory/image.ts";

/** One triangle covers the canvas, and each of its pixels loads the image's pixel at the same place. */
const SHADER = `
@group(0) @binding(0) var image: texture_2d<f32>;

@vertex fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
  return vec4f(f32(corner & 1u) * 4 - 1, f32(corner >> 1u) * 4 - 1, 0, 1);
}

@fragment fn opaque(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(textureLoad(image, vec2u(at.xy), 0).rgb, 1);
}

@fragment fn premultiplied(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let pixel = textureLoad(image, vec2u(at.xy), 0);
  return vec4f(pixel.rgb * saturate(pixel.a), saturate(pixel.a));
}

@fragment fn grey(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(textureLoad(image, vec2u(at.xy), 0).rrr, 1);
}`;

/** Draws one device's textures onto canvases. A copy would not do, as a canvas has other formats than an image. */
export class Painter {
  readonly #gpu: GPUDevice;
  readonly #module: GPUShaderModule;
  readonly #layout: GPUBindGroupLayout;
  readonly #pipelines = new Map<string, GPURenderPipeline>();
  readonly #bindGroups = new WeakMap<GPUTexture, GPUBindGroup>();

  constructor(gpu: GPUDevice) {
    this.#gpu = gpu;
    this.#module = gpu.createShaderModule({ label: "halyard present", code: SHADER });
    this.#layout = gpu.createBindGroupLayout({
      entries: [{ binding: 0, visibility: FRAGMENT_STAGE, texture: { sampleType: "unfilterable-float" } }],
    });
  }

  /** Fills `target` from the top left of `texture`. */
  paint(texture: GPUTexture, target: GPUTexture, alphaMode: GPUCanvasAlphaMode): void {
    checkUsage(texture, "TEXTURE_BINDING");
    const commands = this.#gpu.createCommandEncoder();
    const pass = commands.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
    });
    const entryPoint = texture.format === "r32float" ? "grey" : alphaMode;
    pass.setPipeline(this.#pipelineFor(entryPoint, target.format));
    pass.setBindGroup(0, this.#bindGroupOf(texture));
    pass.draw(3);
    pass.end();
    this.#gpu.queue.submit([commands.finish()]);
  }

  #pipelineFor(entryPoint: string, format: GPUTextureFormat): GPURenderPipeline {
    const key = `${entryPoint} ${format}`;
    const pipeline =
      this.#pipelines.get(key) ??
      this.#gpu.createRenderPipeline({
        layout: this.#gpu.createPipelineLayout({ bindGroupLayouts: [this.#layout] }),
        vertex: { module: this.#module, entryPoint: "cover" },
        fragment: { module: this.#module, entryPoint, targets: [{ format }] },
      });
    this.#pipelines.set(key, pipeline);
    return pipeline;
  }

  #bindGroupOf(texture: GPUTexture): GPUBindGroup {
    const bindGroup =
      this.#bindGroups.get(texture) ??
      this.#gpu.createBindGroup({
        layout: this.#layout,
        entries: [{ binding: 0, resource: viewOf(texture) }],
      });
    this.#bindGroups.set(texture, bindGroup);
    return bindGroup;
  }
}
