import type { InputImage, Value } from "@halyard/core/kernel";

export type Int = Value<"int32">;
type Rgb = [red: Int, green: Int, blue: Int];

/** A pixel from 0 to 255. Outside, the nearest one. */
export function levelsAt(photo: InputImage, y: Int, x: Int): Rgb {
  const rgb = photo.atClamped(y, x).slice(0, 3);
  return rgb.map((c) => c.mul(255).round().cast("int32")) as Rgb;
}

/** From 0 to 255, with Rec. 601's weights in 256ths. */
export function brightness([red, green, blue]: Rgb): Int {
  return red.mul(77).add(green.mul(150)).add(blue.mul(29)).shr(8);
}

/** An opaque pixel, as an image stores it. */
export function opaque(levels: Value<"int32" | "float32">[]) {
  return [...levels.map((c) => c.cast("float32").div(255)), 1];
}
