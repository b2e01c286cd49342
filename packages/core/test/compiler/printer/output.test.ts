import { expect, test } from "vitest";
import { printKernel } from "../../../src/compiler/printer/index.ts";
import {
  breakIf,
  input,
  inputImage,
  kernel,
  loop,
  output,
  outputImage,
  select,
  variable,
  when,
} from "../../../src/kernel.ts";
import { RICH, typicalProgram } from "../host.ts";
import { PLAIN_C } from "./plain-c.ts";

/** Every hook that changes the syntax, set as a WGSL dialect sets it. */
const LET_STYLE = {
  ...PLAIN_C,
  types: { bool: "bool", int32: "i32", uint32: "u32", float32: "f32" },
  preamble: "enable f16;",
  literalSuffixes: { int32: "i" },
  overloadsMath: true,
  wrapsSigned: true,
  operations: {
    min: "min",
    rem: ([a, b], { type }, print) => (type === "float32" ? print.infix(a, "%", b) : undefined),
  },
  convert: (value, to, print) => print.call(print.type(to), value),
  bitcast: (value, _from, to, print) => print.call(`bitcast<${print.type(to)}>`, value),
  select: (condition, yes, no, print) => print.call("select", no, yes, condition),
  declare: (name, type, mutable) => `${mutable ? "var" : "let"} ${name}: ${type}`,
  functionHead: (name, parameters, result) =>
    `fn ${name}(${parameters.map(({ name, type }) => `${name}: ${type}`).join(", ")}) -> ${result}`,
  entryPoint: ({ name, uniforms, body }) => `fn ${name}() {\n${uniforms}\n${body}\n}`,
};

const KERNELS = [
  kernel(
    { a: "float32", x: input("float32"), y: output("float32") },
    ({ a, x, y }, [i]) => y.set(i, a.mul(x.at(i)).add(y.at(i))),
    { name: "saxpy" },
  ),
  kernel(
    { step: "float32", counts: output("uint8", 2), escaped: output("uint32") },
    ({ step, counts, escaped }, [row, column]) => {
      const [re, im, turns] = [variable("float32", 0), variable("float32", 0), variable("int32", 0)];
      loop(0, 255, (turn) => {
        const [x, y] = [re.get(), im.get()];
        breakIf(x.mul(x).add(y.mul(y)).gt(4));
        re.set(x.mul(x).sub(y.mul(y)).add(column.cast("float32").mul(step)));
        im.set(x.mul(y).mul(2).add(row.cast("float32").mul(step)));
        turns.set(turn.add(1));
      });
      when(
        turns.get().lt(255),
        () => void escaped.atomicAdd(0, 1),
        () => counts.set([row, column], turns.get()),
      );
    },
    { name: "mandelbrot" },
  ),
  kernel(
    { n: "int32", source: inputImage("rgba8unorm"), target: outputImage("r32float") },
    ({ n, source, target }, [y, x]) => {
      const [red, green] = source.at(y.rem(n).min(7), x.shl(n));
      target.set([y, x], [select(red.gt(0.1), green.rem(0.25).exp(), -Infinity)]);
    },
    { name: "pixels" },
  ),
];

test.each(KERNELS)("$name", async (traced) => {
  const program = typicalProgram(traced, RICH);
  await expect(printKernel(program, PLAIN_C).source).toMatchFileSnapshot(`snapshots/${traced.name}.c`);
  await expect(printKernel(program, LET_STYLE).source).toMatchFileSnapshot(`snapshots/${traced.name}.let.txt`);
});

test("a long chain is cut into short lines", () => {
  const chain = kernel({ y: output("float32") }, ({ y }, [i]) => {
    let value = y.at(i);
    for (let link = 0; link < 10_000; link++) value = value.sin();
    y.set(i, value);
  });
  const { source } = printKernel(typicalProgram(chain), PLAIN_C);
  expect(source.match(/sinf\(/g)).toHaveLength(10_000);
  expect(Math.max(...source.split("\n").map((line) => line.length))).toBeLessThan(120);
}, 60_000);

test("what a dialect cannot print is UNSUPPORTED, by name", () => {
  const wide = kernel({ y: output("float64") }, ({ y }, [i]) => y.set(i, i.cast("float64")));
  expect(() => printKernel(typicalProgram(wide), LET_STYLE)).toThrow(/computes in float64/);
  const withoutImages = { ...PLAIN_C, loadPixel: undefined };
  expect(() => printKernel(typicalProgram(KERNELS[2], RICH), withoutImages)).toThrow(/"source".*no loadPixel/);
});

test.each([
  [KERNELS[0], PLAIN_C, /program must be a KernelProgram/],
  [typicalProgram(KERNELS[0]), { ...PLAIN_C, types: undefined }, /dialect.types must be/],
  [typicalProgram(KERNELS[0]), { ...PLAIN_C, types: null }, /dialect.types must be/],
  [typicalProgram(KERNELS[0]), { types: {} }, /dialect.entryPoint must be/],
  [typicalProgram(KERNELS[0]), { ...PLAIN_C, entryPoint: () => ["void f() {}"] }, /gives must be a string/],
])("a wrong argument is named (%#)", (program, dialect, message) => {
  expect(() => printKernel(program, dialect)).toThrow(message);
});
