import { describe, expect, test } from "vitest";
import { input, inputImage, kernel, loop, output, outputImage, when } from "../../src/kernel.ts";
import { FAST, launchableOf, lowerLaunch, PLAIN, RICH, runOnHost, typicalProgram } from "./host.ts";
import { operandsOf, outline, statementsOf, verified } from "./listing.ts";

const saxpy = () =>
  kernel({ a: "float32", x: input("float32"), y: output("float32") }, ({ a, x, y }, [i]) => {
    y.set(i, a.mul(2).mul(x.at(i)).add(y.at(i)));
  });

const toGrey = () =>
  kernel({ rgb: input("uint8", 3), grey: output("uint8", 2) }, ({ rgb, grey }, [y, x]) => {
    grey.set(
      [y, x],
      rgb
        .at(y, x, 0)
        .add(rgb.at(y, x, 1))
        .add(rgb.at(y, x, 2))
        .div(3),
    );
  });

const layout = (shape, strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1))) => ({
  shape,
  strides,
});
const namesOf = (slots) => slots.map(({ name }) => name);

test("a contiguous launch that fits has no strides, no guards and its uniforms apart", () => {
  const program = typicalProgram(saxpy());
  verified([...program.uniforms, ...program.body]);
  expect(namesOf(program.scalars)).toEqual(["a"]);
  expect(outline(program.uniforms)).toBe("scalar mul");
  expect(outline(program.body)).toBe("load mul load add store");
  expect(operandsOf(program.body, "load")).toEqual([
    ["i", "1"],
    ["i", "1"],
  ]);
});

test("only the array that the grid overruns is guarded, by one unsigned comparison", () => {
  const x = { data: new Float32Array(8), shape: [4], strides: [2] };
  const { program, launch } = lowerLaunch(saxpy(), [5], { a: 1, x, y: new Float32Array(5) });
  expect(operandsOf(program.body, "load")).toEqual([
    ["mul(i, x_stride0)", "lt(bitcast(i), bitcast(x_size0))"],
    ["i", "1"],
  ]);
  expect(launch.scalars).toEqual([1, 4, 2]);
});

test("one view for two parameters is one slot", () => {
  const both = Float32Array.of(1, 2);
  const { program } = lowerLaunch(saxpy(), [2], { a: 1, x: both, y: both });
  expect(program.arrays).toEqual([{ kind: "array", index: 0, name: "x", dtype: "float32", writable: true }]);
  expect(outline(program.body)).toBe("load mul add store");
});

test("unused slots go, and a kernel that writes nothing has no program", () => {
  const parameters = { x: input("int32"), n: "int32", y: output("int32") };
  const [stage] = launchableOf(kernel(parameters, ({ x, y }) => y.set(0, x.at(0).mul(0)))).typicalVariant(PLAIN).stages;
  expect([stage.arrays, stage.program.scalars]).toEqual([[2], []]);
  expect(typicalProgram(kernel(parameters, ({ y }, [, j]) => when(j.lt(0).and(false), () => y.set(0, 1))))).toBe(
    undefined,
  );
});

test("small trailing strides are constants only where compiling is fast", () => {
  expect(namesOf(typicalProgram(toGrey(), FAST).scalars)).toEqual(["rgb_stride0", "grey_stride0"]);
  expect(namesOf(typicalProgram(toGrey(), PLAIN).scalars)).toEqual(["rgb_stride0", "rgb_stride1", "grey_stride0"]);
});

test("a short last axis is known only where compiling is fast, and the grid has another", () => {
  const sizeFor = (grid, target) =>
    lowerLaunch(saxpy(), grid, { a: 1, x: new Float32Array(9), y: new Float32Array(9) }, target).program.shortAxisSize;
  expect([sizeFor([9, 3], FAST), sizeFor([1, 9, 8], FAST)]).toEqual([3, 8]);
  expect([sizeFor([9, 9], FAST), sizeFor([3], FAST), sizeFor([9, 3], PLAIN)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

describe.each([PLAIN, FAST])("with fastCompile $fastCompile", (target) => {
  const variantFor = (launchable, grid, args) => launchable.variantFor(target, { grid, args, aliases: undefined });

  test("ordinary launches get the typical variant", () => {
    const flat = launchableOf(saxpy());
    for (const length of [1, 3, 1000]) {
      expect(variantFor(flat, [length], [2, layout([length]), layout([length])])).toBe(flat.typicalVariant(target));
    }
    const grey = launchableOf(toGrey());
    expect(variantFor(grey, [48, 64], [layout([48, 64, 3]), layout([48, 64])])).toBe(grey.typicalVariant(target));
  });

  test("launches of every layout share a bounded number of variants, which stay right", () => {
    const names = [..."abcdef"];
    const parameters = { ...Object.fromEntries(names.map((name) => [name, input("int32")])), y: output("int32") };
    const sum = kernel(parameters, (arrays, [i]) => {
      arrays.y.set(
        i,
        names.reduce((total, name) => total.add(arrays[name].at(i)), i),
      );
    });
    const launchable = launchableOf(sum);
    const variants = new Set();
    for (let choice = 0; choice < 4 ** names.length; choice++) {
      const layouts = names.map((_, at) =>
        layout([(choice >> (2 * at)) & 1 ? 5 : 9], [1 + ((choice >> (2 * at)) & 2)]),
      );
      const variant = variantFor(launchable, [9], [...layouts, layout([9])]);
      variants.add(variant);
      const guarded = statementsOf(variant.stages[0].program.body, "load").map(
        ({ operands }) => operands[1].op !== "constant",
      );
      expect(layouts.every(({ shape }, at) => shape[0] === 9 || guarded[at])).toBe(true);
    }
    expect(variants.size).toBe(97);
  });
});

describe("a guard goes where the launch proves the index inside", () => {
  const gather = (indexIn) =>
    kernel({ n: "int32", x: input("int32"), bytes: input("uint8"), y: output("int32") }, (inputs, [i]) => {
      indexIn({ ...inputs, i, last: inputs.x.shape[0].sub(1) }, (index) => inputs.y.atomicAdd(0, inputs.x.at(index)));
    });
  const isGuarded = (indexIn, length) => {
    const args = { n: 6, x: new Int32Array(length), bytes: Uint8Array.of(255), y: new Int32Array(1) };
    // The interpreter throws if a guard that was needed is missing.
    runOnHost(gather(indexIn), [4], args);
    const { program } = lowerLaunch(gather(indexIn), [4], args);
    const [load] = statementsOf(program.body, "load").filter(({ array }) => array.name === "x");
    return load.operands[1].op !== "constant";
  };

  test.each([
    [({ i }, use) => use(i), 4],
    [(_, use) => use(2), 3],
    [({ n }, use) => use(n.and(7)), 8],
    [({ bytes }, use) => use(bytes.at(0)), 256],
    [({ n }, use) => loop(0, n, use), 6],
    [(_, use) => loop(1, 5, use), 5],
    [({ x }, use) => loop(0, x.shape[0], use), 1],
    [({ n, last }, use) => use(n.clamp(0, last)), 1],
    [({ n, last }, use) => use(n.min(last).max(0)), 1],
    [({ n, last }, use) => use(n.clamp(0, last).add(1).min(last)), 1],
  ])("%s, from a length of %d", (indexIn, length) => {
    expect([isGuarded(indexIn, length - 1), isGuarded(indexIn, length)]).toEqual([true, false]);
  });

  test.each([
    (_, use) => use(-1),
    ({ n }, use) => use(n.neg().and(-2)),
    ({ n }, use) => loop(-1, n, use),
    ({ n, last }, use) => use(n.neg().min(last)),
    ({ n, last }, use) => use(n.neg().clamp(-1, last)),
    ({ n, last }, use) =>
      use(
        n
          .or(2 ** 31 - 1)
          .max(0)
          .add(1)
          .min(last),
      ),
  ])("but never for %s", (indexIn) => {
    expect(isGuarded(indexIn, 100)).toBe(true);
  });
});

test("narrow floats and bools reach a backend as integers, but for float16 where it has that", () => {
  const mix = kernel({ a: input("float16"), b: input("bfloat16"), y: output("bool") }, ({ a, b, y }, [i]) => {
    y.set(i, a.at(i).lt(b.at(i)));
  });
  const dtypesFor = (target) => typicalProgram(mix, target).arrays.map(({ dtype }) => dtype);
  expect(dtypesFor(PLAIN)).toEqual(["uint16", "uint16", "uint8"]);
  expect(dtypesFor(RICH)).toEqual(["float16", "uint16", "uint8"]);
});

describe("overwrites", () => {
  const covers = (body, grid, shape) => {
    const launchable = launchableOf(kernel({ y: output("int32", 2) }, ({ y }, index) => body(y, index)));
    return launchable.overwrites(0, { grid, args: [layout(shape)], aliases: undefined });
  };
  const channels =
    (list) =>
    (y, [i]) =>
      list.map((channel) => y.set([i, channel], 0));

  test.each([
    [(y, [i, j]) => y.set([i, j], 0), [2, 3], true],
    [(y, [i, j]) => y.set([j, i], 0), [3, 4], true],
    [(y, [i, j]) => y.set([i, j], 0), [2, 2], false],
    [(y, [i, j]) => y.set([i, j], 0), [6], false],
    [(y, [i]) => y.set([i, i], 0), [3], false],
    [(y, [i, j]) => y.set([i, j.add(1)], 0), [2, 3], false],
    [(y, [i, j]) => when(i.gt(0), () => y.set([i, j], 0)), [2, 3], false],
    [channels([0, 1, 2]), [2], true],
    [channels([0, 1, 1, 3, -1]), [2], false],
  ])("%s over %j is %s", (body, grid, expected) => {
    expect(covers(body, grid, [2, 3])).toBe(expected);
  });

  test("holds for a whole image, and never for an input", () => {
    const copy = kernel({ from: inputImage("r32float"), to: outputImage("r32float") }, ({ from, to }, [y, x]) => {
      to.set([y, x], from.at(y, x));
    });
    const image = { width: 3, height: 2, rowPitch: 12 };
    const ask = (parameter, grid) => launchableOf(copy).overwrites(parameter, { grid, args: [image, image] });
    expect([ask(1, [2, 3]), ask(1, [3, 2]), ask(0, [2, 3])]).toEqual([true, false, false]);
  });
});
