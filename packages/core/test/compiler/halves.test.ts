import { describe, expect, test } from "vitest";
import { BFLOAT16, FLOAT16 } from "../../src/base/half.ts";
import { input, kernel, output } from "../../src/kernel.ts";
import { runOnHost } from "./host.ts";

const copy = (from, to) => kernel({ x: input(from), y: output(to) }, ({ x, y }, [i]) => y.set(i, x.at(i)));
const EVERY_HALF = Uint16Array.from({ length: 65536 }, (_, bits) => bits);

describe.each([
  ["float16", FLOAT16],
  ["bfloat16", BFLOAT16],
])("%s on bits", { timeout: 60_000 }, (dtype, format) => {
  test("every value loads exactly", () => {
    const y = new Float32Array(EVERY_HALF.length);
    runOnHost(copy(dtype, "float32"), [y.length], { x: EVERY_HALF, y });
    expect(y.findIndex((value, bits) => !Object.is(value, format.decode(bits)))).toBe(-1);
  });

  test("every value, every tie and the floats beside each tie store to nearest even", () => {
    const ties = Float32Array.from(EVERY_HALF, (bits) => (format.decode(bits) + format.decode(bits + 1)) / 2);
    const beside = (step) => new Float32Array(new Int32Array(ties.buffer).map((bits) => bits + step).buffer);
    const extremes = [65519.996, 65520, 65536, 1e30, 3.4e38, 1e-45, -1e-40, 2 ** -26];
    const quietestNaNs = new Float32Array(Uint32Array.of(0x7fc00000, 0x7fffffff, 0xffffffff).buffer);
    const exact = Float32Array.from(EVERY_HALF, format.decode);
    const x = Float32Array.from([...exact, ...ties, ...beside(-1), ...beside(1), ...extremes, ...quietestNaNs]);
    const y = new Uint16Array(x.length);
    runOnHost(copy("float32", dtype), [y.length], { x, y });
    const wrong = x.filter((value, at) => !Object.is(format.decode(y[at]), format.decode(format.encode(value))));
    expect([...wrong.slice(0, 5)]).toEqual([]);
  });
});
