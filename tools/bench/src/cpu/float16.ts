import { Tensor } from "@halyard/core";
import { MEGA, randomFloats } from "../harness/data.ts";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { NUMPY } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { COPY_BANDWIDTH, plainCopy } from "../peers/plain-copy.ts";
import { onCpu, plain } from "./contenders.ts";

/** A cast, checked bit for bit. None of the JavaScript libraries has float16 on WebAssembly. */
export function float16Row(scale = 1): Row {
  const length = 16 * MEGA * scale;
  const values = (): Float32Array => randomFloats(length, 1, 4);
  return {
    name: "float16",
    title: "float32 to float16, 16M",
    trafficBytes: 6 * length,
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => {
        const source = Tensor.from(values(), { device, dtype: "float32" });
        let result: Tensor<"float16">;
        return {
          run() {
            result?.dispose();
            result = source.astype("float16");
            return device.stream.synchronize();
          },
          result: () => result.read(),
        };
      }),
      [JAVASCRIPT]: plain(() => {
        const [source, result] = [values(), new Uint16Array(length)];
        return () => plainLoop(source, result);
      }),
      [NUMPY]: numPy("float16", () => ({ values: values() })),
      [COPY_BANDWIDTH]: plainCopy(6 * length),
    },
    expected: () => ({ values: plainLoop(values(), new Uint16Array(length)) }),
    targets: [speedAtLeast(4, NUMPY)],
  };
}

const SMALLEST_NORMAL = 0x3880_0000;
const FIRST_TOO_LARGE = 0x4780_0000;
const INFINITY = 0x7f80_0000;
const EXPONENT_SHIFT = (127 - 15) << 23;

function plainLoop(source: Float32Array, result: Uint16Array): Uint16Array {
  const words = new Int32Array(source.buffer);
  for (let i = 0; i < words.length; i++) {
    const word = words[i] as number;
    const magnitude = word & 0x7fff_ffff;
    let half: number;
    if (magnitude >= FIRST_TOO_LARGE) half = magnitude > INFINITY ? 0x7e00 : 0x7c00;
    else if (magnitude >= SMALLEST_NORMAL) half = (magnitude - EXPONENT_SHIFT + 0xfff + ((word >> 13) & 1)) >> 13;
    // A sum of 2^52 has no room for a fraction, so it rounds to the nearest even.
    else half = (Math.abs(source[i] as number) * 2 ** 24 + 2 ** 52 - 2 ** 52) | 0;
    result[i] = half | ((word >> 16) & 0x8000);
  }
  return result;
}
