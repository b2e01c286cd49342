import { resolveObjectURL } from "node:buffer";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { Trial } from "../harness/suite.ts";
import { peerVersion, requirePeer } from "./install.ts";
import { JAX } from "./names.ts";

type Binary = (other: JaxArray | number) => JaxArray;

/** A jax-js array. Each use consumes it, so one that is needed again is used through `ref`. */
export interface JaxArray extends Record<"add" | "sub" | "mul" | "lessEqual", Binary> {
  readonly ref: JaxArray;
  astype(dtype: string): JaxArray;
  reshape(shape: number[]): JaxArray;
  transpose(axes?: number[]): JaxArray;
  slice(...index: (JaxArray | number | number[])[]): JaxArray;
  blockUntilReady(): Promise<JaxArray>;
  data(): Promise<ArrayLike<number>>;
  dispose(): void;
}

/** The part of jax-js that the rows use. */
export interface Jax {
  init(device: string): Promise<string[]>;
  defaultDevice(device: string): void;
  jit<F extends (...arrays: never[]) => JaxArray | JaxArray[]>(work: F): F;
  nn: { softmax(x: JaxArray): JaxArray };
  numpy: {
    array(values: ArrayLike<number>, options?: { shape?: number[]; dtype?: string }): JaxArray;
    tanh(x: JaxArray): JaxArray;
    floor(x: JaxArray): JaxArray;
    pad(x: JaxArray, width: number): JaxArray;
    matmul(a: JaxArray, b: JaxArray): JaxArray;
    bitwiseAnd(x: JaxArray, mask: number): JaxArray;
    rightShift(x: JaxArray, bits: JaxArray): JaxArray;
  };
}

/** jax-js, with a thread for each core on "wasm". For "webgpu", set `navigator.gpu` first. */
export async function loadJax(device: "wasm" | "webgpu"): Promise<Jax> {
  if (device === "wasm") {
    const navigator = { hardwareConcurrency: availableParallelism() };
    Object.defineProperties(globalThis, { Worker: { value: WebWorker }, navigator: { value: navigator } });
  }
  const jax = requirePeer<Jax>("@jax-js/jax");
  if (!(await jax.init(device)).includes(device)) throw new Error(`jax-js could not start its ${device} backend`);
  jax.defaultDevice(device);
  return jax;
}

/** The library and its version, for a trial's `note`. */
export const jaxNote = (): string => `${JAX} ${peerVersion("@jax-js/jax")}`;

/**
 * A contender on the wasm backend. `setUp` gives the work of one run, which is handed the result of the run before,
 * on loan. That result stays resident, unless `readBack` is set.
 */
export function jaxJs(setUp: (jax: Jax) => (previous?: JaxArray) => JaxArray, { readBack = false } = {}) {
  return async (): Promise<Trial> => {
    const work = setUp(await loadJax("wasm"));
    let latest: JaxArray;
    return {
      threads: availableParallelism(),
      note: jaxNote(),
      async run() {
        const previous: JaxArray | undefined = latest;
        latest = work(previous);
        previous?.dispose();
        await (readBack ? latest.ref.data() : latest.blockUntilReady());
      },
      result: () => latest.ref.data(),
    };
  };
}

const WORKER_PRELUDE = `
  const { parentPort } = require("node:worker_threads");
  globalThis.self = globalThis;
  globalThis.postMessage = (message) => parentPort.postMessage(message);
  parentPort.on("message", (data) => self.onmessage({ data }));
`;

/** As much of a browser's Worker as jax-js needs. Without one it stays on a single thread. */
class WebWorker {
  onmessage?: (event: { data: unknown }) => void;
  readonly #thread: Promise<Worker>;

  constructor(blobUrl: string) {
    const source = resolveObjectURL(blobUrl);
    if (!source) throw new Error(`jax-js asked for a worker from ${blobUrl}, which is no blob`);
    this.#thread = source
      .text()
      .then((text) =>
        new Worker(WORKER_PRELUDE + text, { eval: true }).on("message", (data) => this.onmessage?.({ data })),
      );
  }

  async postMessage(message: unknown): Promise<void> {
    (await this.#thread).postMessage(message);
  }
}
