import { openDevice } from "@halyard/core";
import { DEVIATION, type Frame, MEAN, testCard } from "preprocess";
import { preprocessRow as cpuRow, hostToHost, withTensorFlow } from "../cpu/preprocess.ts";
import { type Gauge, HALYARD, type Row, timeAtMost } from "../harness/suite.ts";
import { TENSORFLOW } from "../peers/names.ts";
import { onWebGpu, RAW, type RawWork, raw, tensorFlowOnWebGpu } from "./contenders.ts";

const SIZE = 640;
const TILE_WIDTH = 64;

/** The main job's kernel, from a host array to a host array. jax-js cannot take part: its WGSL for a shift is invalid. */
export function preprocessRow(): Row {
  const { title, expected } = cpuRow();
  return {
    name: "webgpu-preprocess",
    title,
    contenders: {
      [HALYARD]: onWebGpu((device) => hostToHost(device, testCard(), SIZE)),
      [RAW]: raw(() => byHand(testCard())),
      [TENSORFLOW]: tensorFlowOnWebGpu((tf) => withTensorFlow(tf, testCard(), SIZE)),
    },
    expected,
    targets: [timeAtMost(1.3, RAW)],
  };
}

/** Every size is a constant here, and nothing is checked, as the tiles fit the output exactly. */
function byHand({ width, height, pixels }: Frame): RawWork {
  const code = `
    @group(0) @binding(0) var<storage, read> pixels: array<u32>;
    @group(0) @binding(1) var<storage, read_write> planes: array<f32>;

    // A pixel's three bytes lie in at most two words.
    fn rgb(x: u32, y: u32) -> vec3f {
      let byte = (y * ${width}u + x) * 3u;
      let shift = (byte & 3u) * 8u;
      let word = (pixels[byte >> 2u] >> shift) | ((pixels[(byte + 2u) >> 2u] << 1u) << (31u - shift));
      return vec3f(vec3i((vec3u(word) >> vec3u(0u, 8u, 16u)) & vec3u(255u)));
    }

    @compute @workgroup_size(${TILE_WIDTH})
    fn main(@builtin(global_invocation_id) id: vec3u) {
      let centre = max((vec2f(id.xy) + 0.5) * (vec2f(${width}, ${height}) / ${SIZE}) - 0.5, vec2f());
      let first = vec2u(centre);
      let second = min(first + 1u, vec2u(${width - 1}, ${height - 1}));
      let weight = fract(centre);
      let upper = mix(rgb(first.x, first.y), rgb(second.x, first.y), weight.x);
      let lower = mix(rgb(first.x, second.y), rgb(second.x, second.y), weight.x);
      let value = (mix(upper, lower, weight.y) - vec3f(${MEAN})) * (1 / vec3f(${DEVIATION}));
      let at = id.y * ${SIZE}u + id.x;
      planes[at] = value.r;
      planes[at + ${SIZE * SIZE}u] = value.g;
      planes[at + ${2 * SIZE * SIZE}u] = value.b;
    }`;
  return {
    code,
    byteLengths: [pixels.length, 3 * SIZE * SIZE * 4],
    input: pixels,
    dispatch: (pass) => pass.dispatchWorkgroups(SIZE / TILE_WIDTH, SIZE),
  };
}

/** What the frames of the main job still create once the first few have run. */
export function creationsGauge(): Gauge {
  return {
    name: "webgpu-creations",
    title: "GPUBuffers and pipelines created by 10 frames in steady state",
    unit: "objects",
    atMost: 0,
    async measure() {
      const device = await openDevice("webgpu");
      const { run } = hostToHost(device, testCard(), SIZE);
      for (let frame = 0; frame < 3; frame++) await run();
      const native = device.native as GPUDevice;
      let creations = 0;
      for (const method of ["createBuffer", "createComputePipeline", "createComputePipelineAsync"] as const) {
        const create = native[method].bind(native) as (descriptor: unknown) => unknown;
        const counted = (descriptor: unknown): unknown => {
          creations++;
          return create(descriptor);
        };
        Object.defineProperty(native, method, { value: counted });
      }
      for (let frame = 0; frame < 10; frame++) await run();
      return creations;
    },
  };
}
