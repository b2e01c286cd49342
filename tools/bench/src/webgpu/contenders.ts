import { type Device, openDevice } from "@halyard/core";
import "@halyard/webgpu";
import { type Contender, type Trial, Unavailable, type Work } from "../harness/suite.ts";
import { type Jax, type JaxArray, jaxNote, loadJax } from "../peers/jax.ts";
import { loadTensorFlow, type TensorFlow, type TfTensor, tensorFlowNote } from "../peers/tensorflow.ts";

/** The yardstick: the same work written by hand against WebGPU, with everything created beforehand. */
export const RAW = "raw WebGPU";

/** Halyard on the first adapter, which is the one that the peers get. */
export function onWebGpu(setUp: (device: Device) => Work): Contender {
  return async () => {
    const device = await openDevice("webgpu");
    const { description, kind } = device.info;
    const note = kind === "software-gpu" ? `${description}: a software adapter, not a GPU` : description;
    return { note, ...setUp(device) };
  };
}

/** Gives this process a browser's WebGPU globals, which the libraries need. */
async function installDawn(): Promise<GPU> {
  const { create, globals } = await import("webgpu");
  const gpu = create([]);
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "Node" } });
  return gpu;
}

/** What a hand-written pipeline is made of. */
export interface RawWork {
  /** WGSL that binds `buffers` in order, in group 0. */
  readonly code: string;
  /** The length of each storage buffer. The input is written to the first, and the result is read from the last. */
  readonly byteLengths: readonly number[];
  readonly input: ArrayBufferView;
  /** How to read the result. The default is as float32. */
  readonly Result?: Uint16ArrayConstructor;
  dispatch(pass: GPUComputePassEncoder): void;
}

/** One upload, one compute pass, one submission and one mapping for each run. */
export function raw(describe: () => RawWork): Contender {
  return async () => {
    const adapter = await (await installDawn()).requestAdapter({ powerPreference: "high-performance" });
    if (adapter === null) throw new Unavailable("WebGPU found no adapter");
    const device = await adapter.requestDevice();
    const { code, byteLengths, input, dispatch, Result = Float32Array } = describe();
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const buffers = byteLengths.map((size) => device.createBuffer({ size, usage: STORAGE | COPY_SRC | COPY_DST }));
    const [first, last] = [buffers[0], buffers.at(-1)] as [GPUBuffer, GPUBuffer];
    const staging = device.createBuffer({ size: last.size, usage: MAP_READ | COPY_DST });
    const pipeline = device.createComputePipeline({
      layout: "auto",
      compute: { module: device.createShaderModule({ code }) },
    });
    const entries = buffers.map((buffer, binding) => ({ binding, resource: { buffer } }));
    const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
    const into = new Uint8Array(last.size);
    return {
      async run() {
        device.queue.writeBuffer(first, 0, input.buffer, input.byteOffset, input.byteLength);
        const encoder = device.createCommandEncoder();
        const pass = encoder.beginComputePass();
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, bindGroup);
        dispatch(pass);
        pass.end();
        encoder.copyBufferToBuffer(last, 0, staging, 0, last.size);
        device.queue.submit([encoder.finish()]);
        await staging.mapAsync(GPUMapMode.READ);
        into.set(new Uint8Array(staging.getMappedRange()));
        staging.unmap();
      },
      result: () => new Result(into.buffer),
    };
  };
}

function hostToHost(note: string, work: () => Promise<ArrayLike<number>>): Trial {
  let latest: ArrayLike<number>;
  return {
    note,
    async run() {
      latest = await work();
    },
    result: () => latest,
  };
}

/** TensorFlow.js, with its CPU forwarding off. `setUp` gives the work of one run, whose result is then read. */
export function tensorFlowOnWebGpu(setUp: (tf: TensorFlow) => () => TfTensor): Contender {
  return async () => {
    await installDawn();
    const tf = await loadTensorFlow("webgpu");
    const work = setUp(tf);
    return hostToHost(tensorFlowNote(), () => {
      const result = tf.tidy(work);
      return result.data().finally(() => result.dispose());
    });
  };
}

/** The same for jax-js. */
export function jaxOnWebGpu(setUp: (jax: Jax) => () => JaxArray): Contender {
  return async () => {
    await installDawn();
    const work = setUp(await loadJax("webgpu"));
    return hostToHost(jaxNote(), () => work().data());
  };
}
