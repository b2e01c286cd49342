import { dtypeInfo } from "@halyard/core";
import type { KernelImpl, Launch } from "@halyard/core/plugin";
import type { CKernel } from "../compiler/c-kernel.ts";
import type { Id } from "./addon.ts";
import type { NativeBlock } from "./buffers.ts";
import type { Pool } from "./pool.ts";
import type { Use } from "./staging.ts";

/** A memory's number, a byte offset and a byte length, each a float64. */
const RANGE_BYTES = 24;

/** A kernel that the addon has loaded. */
export class NativeKernel implements KernelImpl {
  readonly source: string;
  /** For each array slot. */
  readonly uses: readonly Use[];
  readonly #pool: Pool;
  readonly #id: Id;
  readonly #code: CKernel;
  readonly #arguments: Uint8Array;
  readonly #ranges: Float64Array;
  readonly #values: DataView;

  constructor(pool: Pool, id: Id, code: CKernel) {
    const { arrays, valueBytes } = code.layout;
    this.source = code.source;
    this.uses = arrays.map(({ dtype, writable }) => ({ elementBytes: dtypeInfo(dtype).bytes, writable }));
    this.#pool = pool;
    this.#id = id;
    this.#code = code;
    const buffer = new ArrayBuffer(arrays.length * RANGE_BYTES + valueBytes);
    this.#arguments = new Uint8Array(buffer);
    this.#ranges = new Float64Array(buffer);
    this.#values = new DataView(buffer, arrays.length * RANGE_BYTES);
  }

  get native(): string {
    return this.source;
  }

  /** Threads must be able to use every array in place. Gives whether the launch has finished already. */
  launch(stream: Id, launch: Launch): boolean {
    const pool = this.#pool;
    const ranges = this.#ranges;
    const { arrays } = launch;
    for (let index = 0; index < arrays.length; index++) {
      const { handle, byteOffset, byteLength } = arrays[index] as NativeBlock;
      ranges[3 * index] = handle.idFor(1) as Id;
      ranges[3 * index + 1] = byteOffset;
      ranges[3 * index + 2] = byteLength;
    }
    const { units, cost } = this.#code.writeValues(this.#values, launch);
    const least = pool.leastChunk(units, cost);
    const most = pool.mostChunk(units, cost);
    return pool.addon.launch(stream, pool.isSmall(cost), this.#id, units, least, most, arrays.length, this.#arguments);
  }

  dispose(): void {
    this.#pool.addon.destroy(this.#id);
  }
}
