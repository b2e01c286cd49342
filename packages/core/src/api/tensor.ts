import { checkFlag, invalid, show } from "../base/checks.ts";
import { checkDType, DTYPE_TRAITS, type DType, type HostArrays } from "../base/dtype.ts";
import { elementsOf } from "../base/elements.ts";
import { HalyardError } from "../base/error.ts";
import { repeatsElements, sizeOf } from "../base/layout.ts";
import type { DeviceContext, DeviceQueue } from "../runtime/device/context.ts";
import { hostBytes } from "../runtime/memory/host.ts";
import type { Ownership } from "../runtime/memory/lease.ts";
import { type MapMode, type Mapping, mapBytes } from "../runtime/memory/mapping.ts";
import { checkBufferLimit, type Entry } from "../runtime/memory/owners.ts";
import { fillBytes, writeBytes } from "../runtime/memory/transfers.ts";
import { checkLive } from "../runtime/memory/view.ts";
import { assign } from "../runtime/tensor/assign.ts";
import {
  bytesOfArray,
  checkCount,
  checkNestable,
  dtypeOfArray,
  type NestedArray,
  nested,
  packNested,
  shapeOfNested,
} from "../runtime/tensor/host-data.ts";
import { packedByteLength, type TensorView, tensorView } from "../runtime/tensor/tensor-view.ts";
import { castTensor, copyTensor, fillTensor, readTensor, writeTensor } from "../runtime/tensor/transfers.ts";
import {
  broadcast,
  checkShape,
  permuted,
  reinterpreted,
  reshaped,
  selected,
  sliced,
  viewOfBuffer,
} from "../runtime/tensor/views.ts";
import { type AllocateOptions, allocateOwned } from "./allocate.ts";
import { DeviceBuffer } from "./buffer.ts";
import type { Device } from "./device.ts";
import { promised } from "./promised.ts";
import type { OnStream } from "./stream.ts";
import {
  anyQueue,
  contextIn,
  FROM_OPTIONS,
  type FromOptions,
  queueOrDefault,
  TENSOR_OPTIONS,
  type TensorOptions,
} from "./tensor-options.ts";
import {
  chosenQueue,
  contextOf,
  deviceOf,
  INSPECT,
  notConstructible,
  ON_STREAM,
  publicClass,
  TENSOR,
  tensorOf,
  viewOf,
} from "./unwrap.ts";

/** The dtype that a typed array has by default. */
export type DTypeOf<A> = A extends { readonly [Symbol.toStringTag]: "Float16Array" }
  ? "float16"
  : A extends Uint8ClampedArray
    ? "uint8"
    : { [D in Exclude<DType, "bool" | "float16" | "bfloat16">]: A extends HostArrays[D] ? D : never }[Exclude<
        DType,
        "bool" | "float16" | "bfloat16"
      >];

/**
 * A typed, strided view of a buffer, of rank 0 to 8. A tensor that allocates (from `empty`, `zeros`, `from`, `clone`,
 * `to` or `astype`) owns its memory, and must be disposed. A view borrows its owner's memory, and ends with it.
 *
 * @example
 * ```ts
 * using matrix = Tensor.from([[1, 2], [3, 4]], { device });
 * await matrix.permute([1, 0]).toArray(); // [[1, 3], [2, 4]]
 * ```
 */
export class Tensor<D extends DType = DType> implements Disposable {
  readonly #tensor: TensorView;
  readonly #ownership: Ownership | undefined;
  // Frozen copies for users, made on demand. Frozen arrays would slow the launches that read the originals.
  #shape: readonly number[] | undefined;
  #strides: readonly number[] | undefined;

  private constructor(tensor: TensorView, ownership?: Ownership) {
    if (tensor?.view === undefined) throw notConstructible("Tensor", "Tensor.from, Tensor.zeros or Tensor.empty");
    this.#tensor = tensor;
    this.#ownership = ownership;
  }

  /** Allocates a contiguous tensor. Its contents are unspecified. */
  static empty<D extends DType = "float32">(shape: readonly number[], options: TensorOptions<D>): Tensor<NoInfer<D>> {
    const context = contextIn(options, TENSOR_OPTIONS, "Tensor.empty()");
    const { dtype = "float32" } = options;
    return new Tensor(...Tensor.#create(context, checkDType(dtype), checkShape(shape), options, Tensor.empty));
  }

  /** Allocates a contiguous tensor of zeros. */
  static zeros<D extends DType = "float32">(shape: readonly number[], options: TensorOptions<D>): Tensor<NoInfer<D>> {
    const context = contextIn(options, TENSOR_OPTIONS, "Tensor.zeros()");
    const { dtype = "float32" } = options;
    const clear = ({ view }: TensorView): void => fillBytes(queueOrDefault(context, options), view, new Uint8Array(1));
    return new Tensor(...Tensor.#create(context, checkDType(dtype), checkShape(shape), options, Tensor.zeros, clear));
  }

  /**
   * Allocates a tensor that holds a copy of `data`. A typed array is taken bit for bit, and must be the dtype's host
   * array (or a Float16Array, or a Uint8ClampedArray). Nested JavaScript values give the shape and are converted:
   * floats round, and an integer must fit exactly.
   */
  static from<A extends HostArrays[DType] | Uint8ClampedArray | { readonly [Symbol.toStringTag]: "Float16Array" }>(
    data: A,
    options: Omit<FromOptions<DType>, "dtype"> & { dtype?: undefined },
  ): Tensor<DTypeOf<A>>;
  static from<D extends DType = "float32">(data: NestedArray, options: FromOptions<D>): Tensor<NoInfer<D>>;
  static from<D extends DType = DType>(
    data: ArrayBufferView | NestedArray,
    options: FromOptions<D>,
  ): Tensor<NoInfer<D>>;
  static from(data: unknown, options: FromOptions<DType>): Tensor {
    const typed = ArrayBuffer.isView(data);
    const context = contextIn(options, FROM_OPTIONS, "Tensor.from()");
    const { dtype = typed ? dtypeOfArray(data) : "float32", shape: givenShape } = options;
    checkDType(dtype);
    let shape = givenShape === undefined ? undefined : checkShape(givenShape);
    let bytes: Uint8Array;
    if (typed) {
      bytes = bytesOfArray(data, "data", dtype, shape);
      shape ??= [bytes.length / DTYPE_TRAITS[dtype].bytes];
    } else {
      if (typeof data === "object" && !Array.isArray(data))
        throw invalid("data", "a typed array or nested arrays", data);
      const nesting = shapeOfNested(data);
      shape ??= nesting;
      checkCount(sizeOf(nesting), "data", shape);
      checkBufferLimit(context, packedByteLength({ dtype, shape }));
      bytes = packNested(data, "data", dtype, nesting);
    }
    const write = ({ view }: TensorView): void => writeBytes(queueOrDefault(context, options), view, bytes, !typed);
    return new Tensor(...Tensor.#create(context, dtype, shape, options, Tensor.from, write));
  }

  /** Views a buffer as a tensor. Strides count elements. The buffer must start on a multiple of the element's size. */
  static fromBuffer<D extends DType>(
    buffer: DeviceBuffer,
    layout: { dtype: D; shape: readonly number[]; strides?: readonly number[] },
  ): Tensor<D> {
    return new Tensor(viewOfBuffer(viewOf(buffer, "buffer"), layout));
  }

  /** Gives the constructor's arguments, not a tensor, so that `entry` cannot end in a call of this: see `Entry`. */
  static #create(
    context: DeviceContext,
    dtype: DType,
    shape: readonly number[],
    options: AllocateOptions,
    entry: Entry,
    initialize?: (tensor: TensorView) => void,
  ): [TensorView, Ownership] {
    const owned = allocateOwned(context, packedByteLength({ dtype, shape }), options, entry);
    const tensor = tensorView(owned, dtype, shape);
    try {
      initialize?.(tensor);
    } catch (error) {
      owned.lease.end();
      throw error;
    }
    return [tensor, owned.lease];
  }

  /** The device that holds its memory. */
  get device(): Device {
    return deviceOf(this.#tensor.view.allocation.context);
  }

  /** The type of its elements. */
  get dtype(): D {
    return this.#tensor.dtype as D;
  }

  /** Its size along each axis. */
  get shape(): readonly number[] {
    this.#shape ??= Object.freeze([...this.#tensor.shape]);
    return this.#shape;
  }

  /** The distance between neighbours along each axis, in elements. It is never negative. */
  get strides(): readonly number[] {
    this.#strides ??= Object.freeze([...this.#tensor.strides]);
    return this.#strides;
  }

  /** The number of elements. */
  get size(): number {
    return this.#tensor.size;
  }

  /** Whether the elements lie in row-major order with no gaps. */
  get isContiguous(): boolean {
    return this.#tensor.contiguous;
  }

  /** A view of its bytes, from its first element to its last. */
  get buffer(): DeviceBuffer {
    return DeviceBuffer.of(this.#tensor.view);
  }

  /**
   * A view with another shape, in which one size may be -1. It never copies, so it throws where no view can have that
   * shape. Call `contiguous()` first in that case.
   */
  reshape(shape: readonly number[]): Tensor<D> {
    return new Tensor(reshaped(this.#live(), shape));
  }

  /** A view whose axis `i` is this tensor's axis `axes[i]`. */
  permute(axes: readonly number[]): Tensor<D> {
    return new Tensor(permuted(this.#live(), axes));
  }

  /** A view, as NumPy's `start:end:step` on one axis: negative positions count from the end, and ranges are clipped. */
  slice(axis: number, start: number, end?: number, step?: number): Tensor<D> {
    return new Tensor(sliced(this.#live(), axis, start, end, step));
  }

  /** A view of one position along an axis, without that axis. A negative index counts from the end. */
  select(axis: number, index: number): Tensor<D> {
    return new Tensor(selected(this.#live(), axis, index));
  }

  /** A view of the same bytes as another dtype. The last size scales, as in NumPy. */
  view<T extends DType>(dtype: T): Tensor<T> {
    return new Tensor(reinterpreted(this.#live(), checkDType(dtype)));
  }

  /** A view that repeats elements, by NumPy's rule. It cannot be written. */
  broadcastTo(shape: readonly number[]): Tensor<D> {
    return new Tensor(broadcast(this.#live(), shape));
  }

  /**
   * Gives a view if the tensor is already contiguous, and otherwise a clone. So use the result only for reading.
   * Declaring it with `using` is right in both cases.
   */
  contiguous(options?: OnStream): Tensor<D> {
    this.#queue(options);
    if (this.isContiguous) return new Tensor(this.#tensor);
    return new Tensor(...this.#converted(this.dtype, options, this.contiguous));
  }

  /** Copies the elements to a new contiguous tensor, which the caller must dispose. */
  clone(options?: OnStream): Tensor<D> {
    return new Tensor(...this.#converted(this.dtype, options, this.clone));
  }

  /**
   * Copies the elements to a new contiguous tensor on `device`, which the caller must dispose. The option `stream` may
   * be any device's stream. The default is that of `device`.
   */
  to(device: Device, options?: OnStream): Tensor<D> {
    const source = this.#live();
    const context = contextOf(device, "device");
    const queue = anyQueue(context, options, "tensor.to()");
    const stream = queue.owner === context ? options?.stream : undefined;
    const fill = (copy: TensorView): void => copyTensor(queue, source, copy);
    return new Tensor(...Tensor.#create(context, source.dtype, source.shape, { stream }, this.to, fill));
  }

  /**
   * Converts the elements into a new contiguous tensor, which the caller must dispose. Values convert as in NumPy, and
   * are rounded once. A float that becomes an integer saturates, and NaN becomes 0.
   */
  astype<T extends DType>(dtype: T, options?: OnStream): Tensor<T> {
    return new Tensor(...this.#converted(checkDType(dtype), options, this.astype));
  }

  /** Sets every element to `value`, and returns this tensor. */
  fill(value: number | bigint | boolean, options?: OnStream): this {
    fillTensor(this.#queue(options), this.#writable(), packNested(value, "value", this.dtype, []));
    return this;
  }

  /**
   * Copies the elements of a tensor that has the same shape and dtype, and returns this tensor. The source may have any
   * strides, lie on any device, and overlap this tensor.
   */
  copyFrom(source: Tensor<D>, options?: OnStream & { cast?: boolean }): this;
  /** Converts as `astype` does. */
  copyFrom(source: Tensor, options: OnStream & { cast: true }): this;
  copyFrom(source: Tensor, options?: OnStream & { cast?: boolean }): this {
    const to = this.#writable();
    const from = tensorOf(source, "source");
    const queue = anyQueue(to.view.allocation.context, options, "tensor.copyFrom()", ["stream", "cast"]);
    if (
      (!checkFlag(options?.cast, "cast") && from.dtype !== to.dtype) ||
      from.shape.length !== to.shape.length ||
      from.shape.some((size, axis) => size !== to.shape[axis])
    ) {
      throw new HalyardError(
        "INVALID_ARGUMENT",
        `cannot copy ${from.dtype} ${show(from.shape)} to ${to.dtype} ${show(to.shape)}; see { cast: true }, astype and broadcastTo`,
      );
    }
    (from.dtype === to.dtype ? copyTensor : castTensor)(queue, from, to);
    return this;
  }

  /**
   * Sets the elements from a host array in row-major order, whatever the strides, and returns this tensor. The caller
   * may change `data` as soon as this returns.
   */
  write(data: HostArrays[D] | (D extends "uint8" ? Uint8ClampedArray : never), options?: OnStream): this {
    writeTensor(this.#queue(options), this.#writable(), bytesOfArray(data, "data", this.dtype, this.#tensor.shape));
    return this;
  }

  /**
   * Resolves with the elements in row-major order, whatever the strides, after earlier work on them. The option `into`
   * gives the array to fill. Leave that array alone until the promise settles.
   */
  read(options?: OnStream & { into?: undefined }): Promise<HostArrays[D] & { readonly buffer: ArrayBuffer }>;
  read(options?: OnStream & { into?: HostArrays[D] }): Promise<HostArrays[D]>;
  read(options?: OnStream & { into?: HostArrays[D] }): Promise<HostArrays[D]> {
    return promised(() => {
      const queue = this.#queue(options, ["stream", "into"]);
      const tensor = this.#tensor;
      const into = options?.into;
      const bytes =
        into === undefined
          ? hostBytes(packedByteLength(tensor))
          : bytesOfArray(into, "into", tensor.dtype, tensor.shape);
      return readTensor(queue, tensor, bytes).then(() => into ?? (elementsOf(tensor.dtype, bytes) as HostArrays[D]));
    });
  }

  /**
   * Resolves with the elements as nested JavaScript arrays, with float16 and bfloat16 decoded. It takes tensors of up
   * to 2^25 elements, and is much slower than `read`.
   */
  toArray(options?: OnStream): Promise<NestedArray> {
    return promised(() => {
      const queue = this.#queue(options);
      const { dtype, shape } = this.#tensor;
      checkNestable(shape);
      const bytes = hostBytes(packedByteLength(this.#tensor));
      return readTensor(queue, this.#tensor, bytes).then(() => nested(elementsOf(dtype, bytes), dtype, shape));
    });
  }

  /** As `DeviceBuffer.map`, for a contiguous tensor. `data` is its elements. */
  map(mode: MapMode): Promise<Mapping & { readonly data: HostArrays[D] }> {
    const { dtype, contiguous } = this.#tensor;
    const withData = (mapping: Mapping) => ({ ...mapping, data: elementsOf(dtype, mapping.bytes) as HostArrays[D] });
    return promised(() => {
      this.#live();
      if (!contiguous)
        throw new HalyardError("INVALID_ARGUMENT", `cannot map ${this}, which is not contiguous; see contiguous()`);
      return mapBytes(this.#tensor.view, "the tensor", mode).then(withData);
    });
  }

  /** Frees an owner's memory once pending work is over, and returns at once. On a view it does nothing. */
  dispose(): void {
    this.#ownership?.end();
  }

  /** Calls `dispose()`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  /** Such as `Tensor(float32 [2, 3], cpu:0)`. The values are on the device, and need `toArray`. */
  toString(): string {
    const { view, dtype, shape, strides, contiguous } = this.#tensor;
    const layout = contiguous ? "" : `, strides ${show(strides)}`;
    const state = view.lease?.ending === undefined ? "" : ", disposed";
    return `Tensor(${dtype} ${show(shape)}${layout}, ${this.device.name}${state})`;
  }

  /** @internal */
  get [TENSOR](): TensorView {
    return this.#tensor;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }

  #live(): TensorView {
    checkLive(this.#tensor.view, "the tensor");
    return this.#tensor;
  }

  #writable(): TensorView {
    const tensor = this.#live();
    if (tensor.contiguous || !repeatsElements(tensor)) return tensor;
    throw new HalyardError("INVALID_ARGUMENT", `cannot write to ${this}, which repeats elements; clone it first`);
  }

  #queue(options: OnStream | undefined, known = ON_STREAM): DeviceQueue {
    return chosenQueue(this.#live().view.allocation.context, options, "this method of a tensor", known);
  }

  #converted(dtype: DType, options: OnStream | undefined, entry: Entry): [TensorView, Ownership] {
    const queue = this.#queue(options);
    const source = this.#tensor;
    return Tensor.#create(queue.owner, dtype, source.shape, { stream: options?.stream }, entry, (copy) =>
      assign(queue, source, copy),
    );
  }
}
publicClass(Tensor, "Tensor");
