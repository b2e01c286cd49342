// The arrays and images that a kernel's body gets.

import { invalid } from "../../base/checks.ts";
import type { DType } from "../../base/dtype.ts";
import { PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { ArraySlot, ImageSlot, IrValue } from "../../ir/program.ts";
import { type Loaded, loadedType } from "../../ir/types.ts";
import type { ImageLayout } from "../launchable.ts";
import { addStrides, arrayDimensions, imageDimensions } from "../lowering/addressing.ts";
import type { Quantity } from "../lowering/quantities.ts";
import { limitOf } from "../lowering/range.ts";
import type { RecordedMemory } from "../lowering/recorded.ts";
import { misuse, Recording } from "./recording.ts";
import { type Index, type Operand, operandOf, Value } from "./value.ts";

type Sizes = readonly Value<"int32">[];

/** A tuple of `Rank` sizes, where the rank is known. */
export type ShapeOf<Rank extends number, Known extends Sizes = readonly []> = Known["length"] extends 9
  ? Sizes
  : [Rank] extends [Known["length"]]
    ? Known
    : ShapeOf<Rank, readonly [...Known, Value<"int32">]>;

/** An array that a kernel reads. */
export interface InputArray<D extends DType, Shape extends Sizes = Sizes> {
  /** The argument's size along each dimension. */
  readonly shape: Shape;
  /** Loads an element, now. Takes one index for each dimension, and gives 0 if any is outside. */
  at(...index: Index[]): Value<Loaded<D>>;
}

/** An array that a kernel reads and writes. */
export interface OutputArray<D extends DType, Shape extends Sizes = Sizes> extends InputArray<D, Shape> {
  /** Stores an element, unless an index is outside its dimension. */
  set(index: Index | readonly Index[], value: Operand<Loaded<D>>): void;
  /** Adds to an int32 or uint32 element that other points may add to as well. Gives the value before. */
  atomicAdd(index: Index | readonly Index[], value: Operand<Loaded<D>>): Value<Loaded<D>>;
}

/** In pixels. */
interface ImageSize {
  readonly width: Value<"int32">;
  readonly height: Value<"int32">;
}

/** An image that a kernel reads. */
export interface InputImage extends ImageSize {
  /** One value for each channel; all 0 outside the image. */
  at(y: Index, x: Index): readonly Value<"float32">[];
}

/** An image that a kernel writes. */
export interface OutputImage extends ImageSize {
  /** Stores one value for each channel, unless the pixel is outside the image. */
  set(index: readonly [y: Index, x: Index], channels: readonly Operand<"float32">[]): void;
}

/** What the body gets for a parameter, and the record of how it uses that. */
export interface Declared {
  readonly handle: unknown;
  readonly memory?: RecordedMemory;
}

function sizesOf(recording: Recording, { dimensions }: RecordedMemory): Value<"int32">[] {
  return dimensions.map(({ size }) => {
    recording.sizes.add(size.slot);
    return Value.of(recording, recording.scalar(size.slot));
  });
}

/** Checks and notes one use of an array or image. The guard says whether all its indices are inside. */
function access(recording: Recording, memory: RecordedMemory, method: "at" | "set" | "atomicAdd", index: unknown) {
  const { slot, dimensions } = memory;
  const call = `${slot.name}.${method}()`;
  if (Recording.current(call) !== recording) throw misuse(`${call} is used outside the kernel() that declares it`);
  if (method !== "at" && !slot.writable) throw misuse(`${call} writes to an input. Declare ${slot.name} as an output`);
  const given: unknown[] = Array.isArray(index) ? [...index] : [index];
  if (given.length !== dimensions.length) {
    throw misuse(`${call} takes one index for each of ${dimensions.length} dimensions, but got ${given.length}`);
  }
  const indices = given.map((item) => operandOf(recording, "int32", item, `an index of ${call}`));
  let guard = recording.constant("bool", 1);
  for (const [axis, dimension] of dimensions.entries()) {
    const position = indices[axis] as IrValue;
    const limit = limitOf(position, recording.loops, (scalar) => recording.sizes.has(scalar));
    guard = recording.binary("and", guard, dimension.check(recording, position, limit));
  }
  memory.reads ||= method !== "set";
  memory.writes ||= method !== "at";
  if (method === "set" && recording.scopes.length === 1) memory.certainStores.push(indices);
  return { indices, guard };
}

export function declareArray(recording: Recording, array: ArraySlot, rank: number): Declared {
  const { name, dtype, index: position } = array;
  const type = loadedType(dtype);
  const dimensions = arrayDimensions(recording.quantities, name, position, rank);
  const memory: RecordedMemory = { slot: array, dimensions, reads: false, writes: false, certainStores: [] };
  // Made on first use, so that an unused array's layout causes no variants.
  let strides: Quantity[] | undefined;

  function locate(method: "at" | "set" | "atomicAdd", index: unknown): [offset: IrValue, guard: IrValue] {
    const { indices, guard } = access(recording, memory, method, index);
    strides ??= addStrides(recording.quantities, name, position, dimensions);
    const terms = strides.map(({ slot }, axis) =>
      recording.binary("mul", indices[axis] as IrValue, recording.scalar(slot)),
    );
    const offset = rank
      ? terms.reduce((sum, term) => recording.binary("add", sum, term))
      : recording.constant("int32", 0);
    return [offset, guard];
  }

  const handle: OutputArray<DType> = {
    shape: Object.freeze(sizesOf(recording, memory)),
    at: (...index) => Value.of(recording, recording.emit({ op: "load", type, operands: locate("at", index), array })),
    set(index, value) {
      const place = locate("set", index);
      const stored = operandOf(recording, type, value, `the value of ${name}.set()`);
      recording.emit({ op: "store", operands: [...place, stored], array });
    },
    atomicAdd(index, value) {
      if (dtype !== "int32" && dtype !== "uint32") {
        throw misuse(`atomicAdd() is for int32 and uint32 arrays, but ${name} holds ${dtype}`);
      }
      const place = locate("atomicAdd", index);
      const added = operandOf(recording, type, value, `the value of ${name}.atomicAdd()`);
      return Value.of(recording, recording.emit({ op: "atomicAdd", type, operands: [...place, added], array }));
    },
  };
  return { handle, memory };
}

export function declareImage(recording: Recording, image: ImageSlot): Declared {
  const { name, format, index: position } = image;
  const { quantities } = recording;
  const count = PIXEL_LAYOUTS[format].channels;
  const memory: RecordedMemory = {
    slot: image,
    dimensions: imageDimensions(quantities, name, position),
    rowPitch: quantities.add(`${name}_rowPitch`, "int32", ({ args }) => (args[position] as ImageLayout).rowPitch).slot,
    reads: false,
    writes: false,
    certainStores: [],
  };
  const [height, width] = sizesOf(recording, memory) as [Value<"int32">, Value<"int32">];

  function locate(method: "at" | "set", index: unknown): [y: IrValue, x: IrValue, guard: IrValue] {
    const { indices, guard } = access(recording, memory, method, index);
    return [...(indices as [IrValue, IrValue]), guard];
  }

  const handle: InputImage & OutputImage = {
    width,
    height,
    at(...index) {
      if (image.writable) throw misuse(`${name}.at() reads an output image, which a kernel can only write`);
      const operands = locate("at", index);
      const load = (channel: number) =>
        recording.emit({ op: "loadChannel", type: "float32", operands, image, channel });
      return Array.from({ length: count }, (_, channel) => Value.of(recording, load(channel)));
    },
    set(index, channels) {
      const place = locate("set", index);
      if (!Array.isArray(channels) || channels.length !== count) {
        throw invalid(`the channels of ${name}.set()`, `an array of ${count} for ${format}`, channels);
      }
      const values = Array.from(channels, (value) =>
        operandOf(recording, "float32", value, `a channel of ${name}.set()`),
      );
      recording.emit({ op: "storePixel", operands: [...place, ...values], image });
    },
  };
  return { handle, memory };
}
