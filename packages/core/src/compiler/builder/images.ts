// The images that a kernel's body gets.

import { invalid } from "../../base/checks.ts";
import { PIXEL_LAYOUTS } from "../../base/image-format.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ImageSlot } from "../../ir/program.ts";
import type { TracedMemory } from "./access.ts";
import { misuse } from "./tracer.ts";
import { type Index, type Operand, operandOf, Value } from "./value.ts";

/** In pixels. */
interface ImageSize {
  readonly width: Value<"int32">;
  readonly height: Value<"int32">;
}

/** An image that a kernel reads. */
export interface InputImage extends ImageSize {
  /** One value for each channel; all 0 outside the image. */
  at(y: Index, x: Index): readonly Value<"float32">[];
  /** As `at`, but every channel is `fallback` outside the image. A checked device takes that as meant. */
  atOr(fallback: Operand<"float32">, y: Index, x: Index): readonly Value<"float32">[];
  /** The nearest pixel. */
  atClamped(y: Index, x: Index): readonly Value<"float32">[];
  /** Bilinear, in float32 on every device, clamped at the edges. Pixel (0, 0) has its centre at (0.5, 0.5). */
  sample(y: Operand<"float32">, x: Operand<"float32">): readonly Value<"float32">[];
}

/** An image that a kernel writes. */
export interface OutputImage extends ImageSize {
  /** Stores one value for each channel, unless the pixel is outside the image. */
  set(index: readonly [y: Index, x: Index], channels: readonly Operand<"float32">[]): void;
}

type Pixel = readonly Value<"float32">[];

/** The two pixels that a coordinate lies between, along a side of `size` pixels, and the weight of the second. */
function neighboursOf(coordinate: Value<"float32">, size: Value<"int32">) {
  const last = size.sub(1);
  const position = coordinate.sub(0.5).clamp(0, last.cast("float32"));
  const whole = position.floor();
  // Clamped as an integer too, which lets a launch prove it inside, and holds for NaN.
  const first = whole.cast("int32").clamp(0, last);
  return { first, second: first.add(1).min(last), weight: position.sub(whole) };
}

function mix(from: Pixel, to: Pixel, weight: Value<"float32">): Pixel {
  return from.map((value, channel) => value.add((to[channel] as Value<"float32">).sub(value).mul(weight)));
}

export function imageHandle(memory: TracedMemory<ImageSlot>): InputImage & OutputImage {
  const { tracer, slot: image } = memory;
  const { name, format } = image;
  const count = PIXEL_LAYOUTS[format].channels;
  const [height, width] = memory.shape as [Value<"int32">, Value<"int32">];

  function placeOf(method: string, index: readonly unknown[]): [y: Node, x: Node] {
    if (image.writable) throw misuse(`${name}.${method}() reads an output image, which a kernel can only write`);
    return memory.indicesOf(method, index) as [Node, Node];
  }

  function pixelAt([y, x]: readonly [Node, Node], inside = memory.inside([y, x])): Pixel {
    const operands = [y, x, inside] as const;
    return Array.from({ length: count }, (_, channel) =>
      Value.of(tracer, tracer.emit({ op: "loadChannel", type: "float32", operands, image, channel })),
    );
  }

  return memory.expose<InputImage & OutputImage>({
    width,
    height,
    at: (...index) => pixelAt(placeOf("at", index)),
    atOr(fallback, ...index) {
      const place = placeOf("atOr", index);
      const otherwise = operandOf(tracer, "float32", fallback, `the fallback of ${name}.atOr()`);
      const inside = memory.inside(place, true);
      return pixelAt(place, inside).map(({ ir }) => Value.of(tracer, tracer.select(inside, ir, otherwise)));
    },
    atClamped(...index) {
      const [y, x] = placeOf("atClamped", index);
      return pixelAt([memory.clamp(y, 0), memory.clamp(x, 1)]);
    },
    sample(y, x) {
      const coordinate = (given: unknown): Value<"float32"> =>
        Value.of(tracer, operandOf(tracer, "float32", given, `a coordinate of ${name}.sample()`));
      const [rows, columns] = [neighboursOf(coordinate(y), height), neighboursOf(coordinate(x), width)];
      const at = (row: Index, column: Index) => pixelAt(placeOf("sample", [row, column]));
      const along = (row: Index) => mix(at(row, columns.first), at(row, columns.second), columns.weight);
      return mix(along(rows.first), along(rows.second), rows.weight);
    },
    set(index, channels, ...surplus: unknown[]) {
      const [y, x] = memory.targetOf("set", index, surplus) as [Node, Node];
      if (!Array.isArray(channels) || channels.length !== count) {
        throw invalid(`the channels of ${name}.set()`, `an array of ${count} for ${format}`, channels);
      }
      const values = Array.from(channels, (value) => operandOf(tracer, "float32", value, `a channel of ${name}.set()`));
      tracer.emit({ op: "storePixel", operands: [y, x, memory.inside([y, x]), ...values], image });
    },
  });
}
