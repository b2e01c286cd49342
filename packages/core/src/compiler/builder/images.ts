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

  function pixelAt(method: string, index: readonly unknown[]): Pixel {
    if (image.writable) throw misuse(`${name}.${method}() reads an output image, which a kernel can only write`);
    const [y, x] = memory.indicesOf(method, index) as [Node, Node];
    const operands = [y, x, memory.inside([y, x])] as const;
    return Array.from({ length: count }, (_, channel) =>
      Value.of(tracer, tracer.emit({ op: "loadChannel", type: "float32", operands, image, channel })),
    );
  }

  return memory.expose<InputImage & OutputImage>({
    width,
    height,
    at: (...index) => pixelAt("at", index),
    sample(y, x) {
      const coordinate = (given: unknown): Value<"float32"> =>
        Value.of(tracer, operandOf(tracer, "float32", given, `a coordinate of ${name}.sample()`));
      const [rows, columns] = [neighboursOf(coordinate(y), height), neighboursOf(coordinate(x), width)];
      const along = (row: Index) =>
        mix(pixelAt("sample", [row, columns.first]), pixelAt("sample", [row, columns.second]), columns.weight);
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
