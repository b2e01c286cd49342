import { type Device, type DType, dtypeInfo, type HostArrays, Tensor } from "@halyard/core";
import { check, equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { bytesOf, expectBytes, repeated } from "../../harness/probes.ts";
import { type ModelledView, ownerSize, randomView } from "../../model/tensor-view.ts";

/** One of each width. Random float bits include NaNs and subnormals, which a copy must keep. */
const SAMPLE_DTYPES: readonly DType[] = ["uint8", "float16", "float32", "float64"];
const SHAPES = [[], [13], [3, 5], [9, 6], [2, 3, 4]];

/** A flat tensor of random bits, and the same bytes on the host. */
class Modelled {
  readonly owner: Tensor;
  readonly #bytes: Uint8Array;
  readonly #width: number;

  constructor(t: CaseContext, dtype: DType, shape: readonly number[], device: Device = t.device) {
    this.#width = dtypeInfo(dtype).bytes;
    this.#bytes = t.random.bytes(ownerSize(shape) * this.#width);
    this.owner = Tensor.fromBuffer(t.buffer(this.#bytes, device), { dtype, shape: [ownerSize(shape)] });
  }

  gather({ positions }: ModelledView): Uint8Array {
    const width = this.#width;
    return Uint8Array.from(positions.flatMap((at) => [...this.#bytes.subarray(at * width, (at + 1) * width)]));
  }

  scatter({ positions }: ModelledView, packed: Uint8Array): void {
    const width = this.#width;
    for (const [index, at] of positions.entries()) {
      this.#bytes.set(packed.subarray(index * width, (index + 1) * width), at * width);
    }
  }

  expectMatch(what: string): Promise<void> {
    return expectBytes(this.owner.buffer, this.#bytes, `after ${what}, the owner's byte`);
  }
}

function forEachLayout(body: (t: CaseContext, dtype: DType, shape: number[]) => Promise<void>) {
  return async (t: CaseContext) => {
    for (const dtype of SAMPLE_DTYPES) for (const shape of SHAPES) await body(t, dtype, shape);
  };
}

async function copyBetweenViews(t: CaseContext, from: Modelled, to: Modelled, shape: number[]): Promise<void> {
  const source = randomView(t.random, from.owner, shape, true);
  const destination = randomView(t.random, to.owner, shape, false);
  destination.tensor.copyFrom(source.tensor);
  to.scatter(destination, from.gather(source));
  await to.expectMatch(`${destination.recipe}.copyFrom(${source.recipe})`);
}

export const stridedCases = topic("strided tensors", {
  "a view is read and cloned in row-major order": forEachLayout(async (t, dtype, shape) => {
    const model = new Modelled(t, dtype, shape);
    const view = randomView(t.random, model.owner, shape, true);
    using clone = view.tensor.clone();
    equal([view.tensor.shape, clone.shape, clone.isContiguous], [shape, shape, true], view.recipe);
    equal(bytesOf(await view.tensor.read()), model.gather(view), `${view.recipe}.read(): byte`);
    await expectBytes(clone.buffer, model.gather(view), `${view.recipe}.clone(): byte`);
  }),

  "a write or a fill leaves the elements between": forEachLayout(async (t, dtype, shape) => {
    const model = new Modelled(t, dtype, shape);
    const written = randomView(t.random, model.owner, shape, false);
    const data: HostArrays[DType] = await written.tensor.read();
    bytesOf(data).set(t.random.bytes(data.byteLength));
    model.scatter(written, bytesOf(data));
    written.tensor.write(data);
    bytesOf(data).fill(0);
    await model.expectMatch(`${written.recipe}.write(…)`);

    const filled = randomView(t.random, model.owner, shape, false);
    using sevens = Tensor.from(Array(filled.positions.length).fill(7), { device: t.device, dtype });
    filled.tensor.fill(7);
    model.scatter(filled, bytesOf(await sevens.read()));
    await model.expectMatch(`${filled.recipe}.fill(7)`);
  }),

  "a copy goes between any two layouts": forEachLayout((t, dtype, shape) =>
    copyBetweenViews(t, new Modelled(t, dtype, shape), new Modelled(t, dtype, shape), shape),
  ),

  "a copy between overlapping views reads before it writes": forEachLayout((t, dtype, shape) => {
    const model = new Modelled(t, dtype, shape);
    return copyBetweenViews(t, model, model, shape);
  }),

  "a copy goes between the layouts of two devices": forEachLayout(async (t, dtype, shape) => {
    const [from, to] = t.random.shuffled([t.device, await t.second()]);
    await copyBetweenViews(t, new Modelled(t, dtype, shape, from), new Modelled(t, dtype, shape, to), shape);
  }),

  async "a large matrix is transposed in place"({ device }) {
    const side = 131;
    const values = Int32Array.from({ length: side * side }, (_, index) => index);
    using matrix = Tensor.from(values, { device, dtype: "int32", shape: [side, side] });
    const transposed = values.map((index) => (index % side) * side + Math.floor(index / side));
    equal(await matrix.copyFrom(matrix.permute([1, 0])).read(), transposed, "the matrix");
  },

  async "all eight axes are reversed"({ device }) {
    const values = Uint8Array.from({ length: 256 }, (_, index) => index);
    using tensor = Tensor.from(values, { device, dtype: "uint8", shape: Array(8).fill(2) });
    using reversed = tensor.permute([7, 6, 5, 4, 3, 2, 1, 0]).contiguous();
    const mirrorBits = (byte: number) => Number.parseInt([...byte.toString(2).padStart(8, "0")].reverse().join(""), 2);
    equal(await reversed.read(), values.map(mirrorBits), "the tensor");
  },

  async "int64 keeps every bit when copied and permuted"({ device }) {
    const [odd, least] = [2n ** 53n + 1n, -(2n ** 63n)];
    using tensor = Tensor.from([odd, least, -1n, 1n], { device, dtype: "int64" });
    using copy = tensor.clone();
    using permuted = copy.reshape([2, 2]).permute([1, 0]).clone();
    equal(await permuted.read(), [odd, -1n, least, 1n], "the permuted copy");
  },

  async "interleaved views are written from different streams"(t) {
    const [held, free] = [t.stream(), t.stream()];
    using tensor = Tensor.zeros([9], { device: t.device, dtype: "uint8" });
    const release = t.hold(held);
    tensor.slice(0, 0, 9, 2).fill(1, { stream: held });
    tensor.slice(0, 1, 9, 2).write(repeated(2, 4), { stream: free });
    release();
    equal(await tensor.read(), [1, 2, 1, 2, 1, 2, 1, 2, 1], "the tensor");
  },

  async "a view that repeats elements cannot be written"({ device }) {
    using row = Tensor.from([1, 2], { device, dtype: "float32" });
    using source = Tensor.zeros([3, 2], { device });
    const repeating = row.broadcastTo([3, 2]);
    check(repeating.strides[0] === 0, "the broadcast axis has stride 0");
    throwsCode("INVALID_ARGUMENT", () => repeating.copyFrom(source));
    throwsCode("INVALID_ARGUMENT", () => repeating.write(new Float32Array(6)));
    equal(await row.read(), [1, 2], "the row");
  },
});
