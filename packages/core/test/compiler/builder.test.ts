import { describe, expect, test } from "vitest";
import {
  breakIf,
  constant,
  input,
  inputImage,
  kernel,
  loop,
  output,
  outputImage,
  reduce,
  scratch,
  select,
  sum,
  table,
  variable,
  when,
} from "../../src/kernel.ts";
import { launchableOf, runOnHost, typicalProgram } from "./host.ts";

const PARAMETERS = {
  a: "float32",
  x: input("float32", 2),
  y: output("float32"),
  from: inputImage("r32float"),
  to: outputImage("rgba8unorm"),
};

const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringContaining(text) });

/** What `make` gives inside `enclose`, handed to the outside. */
function escaped(enclose, make) {
  let made: unknown;
  enclose((...args) => {
    made = make(...args);
  });
  return made;
}

describe("kernel() refuses", () => {
  test.each([
    ["mixed types", ({ a }, [i]) => a.add(i), 'Convert it with cast("float32")'],
    ["a fraction beside an integer", (_, [i]) => i.mul(0.5), "must be an int32"],
    ["a negative number beside a uint32", (_, [i]) => i.cast("uint32").add(-1), "must be a uint32"],
    ["a float function of an integer", (_, [i]) => i.sqrt(), "sqrt() is for float32, float64"],
    ["bit operations on a float", ({ a }) => a.shl(1), "shl() is for int32"],
    ["arithmetic on a bool", ({ a }) => a.lt(0).add(1), "add() is for"],
    ["a missing operand", ({ a }) => a.add(), "but is undefined"],
    ["a cast to a storage type", ({ a }) => a.cast("uint8"), "the type of cast()"],
    ["a bitcast to another width", ({ a }) => a.bitcast("int64"), "one of int32, uint32, float32"],
    ["JavaScript arithmetic", ({ a }) => a + 1, "a.add(b)"],
    ["a JavaScript comparison", (_, [i]) => i < 3, "a.lt(b)"],
    ["a JavaScript boolean as a condition", (_, [i]) => when(i === 0, () => {}), "a kernel's bool value"],
    ["an integer as a condition", (_, [i]) => select(i, 1, 2), "must be of type bool"],
    ["choices of two types", ({ a }, [i]) => select(i.eq(0), a, i), "the second choice"],
    ["too few indices", ({ x }, [i]) => x.at(i), "each of 2 dimensions, but got 1"],
    ["a float index", ({ a, y }) => y.at(a), "an index of y.at()"],
    ["a store of another type", ({ y }, [i]) => y.set(i, i), "the value of y.set()"],
    ["a store by subscript", ({ y, a }, [i]) => Reflect.set(y, i, a), "y.set(i, "],
    ["a kernel's value as a subscript", ({ y }, [i]) => y[i], "y.at(i)"],
    ["indices that are not in an array", () => scratch("float32", [2, 2]).set(0, 1, 5), ".set(["],
    ["a variable without get()", ({ a }) => a.add(variable("float32", 0)), ".get()"],
    ["a term that gives nothing", () => sum(0, 4, () => {}), "returned as in"],
    ["a term that gives a number", () => sum(0, 4, () => 1), 'constant("float32", 1)'],
    ["a sum of bools", () => sum(0, 4, (j) => j.lt(2)), 'cast("int32")'],
    ["a float bound", ({ a }) => sum(0, a, (j) => j), "the end of sum()"],
    [
      "a step's value outside its range",
      () =>
        escaped(
          (term) => sum(0, 4, (j) => term(j) ?? j),
          (j) => j,
        ).add(1),
      "outside",
    ],
    [
      "a combination of another length",
      (_, [i]) =>
        reduce(
          0,
          4,
          [i],
          (j) => [j],
          () => [],
        ),
      "an array of 1",
    ],
    [
      "a combination that stores",
      ({ y }, [i]) =>
        reduce(
          0,
          4,
          [i],
          (j) => [j],
          (a) => y.set(0, 1) ?? a,
        ),
      "store",
    ],
    ["a step of 0", () => loop(0, 4, () => {}, { step: 0 }), "step"],
    ["a store to a table", () => table("int32", [1]).set(0, 1), "table"],
    ["a store to an input", ({ x }, [i]) => x.set([i, i], 0), "Declare x as an output"],
    ["an atomic on narrow elements", (_, [i]) => scratch("uint8", [4]).atomicAdd(i, 1), "scratch holds uint8"],
    ["a load from an output image", ({ to }) => to.at(0, 0), "can only write"],
    ["a store to an input image", ({ from }) => from.set([0, 0], [1]), "writes to an input"],
    ["too few channels", ({ to }) => to.set([0, 0], [1, 1, 1]), "an array of 4"],
    ["breakIf outside a loop", (_, [i]) => when(i.eq(0), () => breakIf(i.eq(0))), "outside every loop"],
    ["a block that is no function", (_, [i]) => when(i.eq(0), i), "must be a function"],
    ["an async body", async (_, [i]) => i.add(await 1), "is async"],
    ["an async block", () => loop(0, 1, async (i) => i.add(await 1)), "the body of loop() is async"],
    [
      "a value from a branch",
      ({ a }) =>
        a.add(
          escaped(
            (body) => when(a.lt(0), body),
            () => a.neg(),
          ),
        ),
      "is used outside",
    ],
    [
      "a loop's index after it",
      () =>
        escaped(
          (body) => loop(0, 2, body),
          (i) => i,
        ).neg(),
      "is used outside",
    ],
    [
      "a variable from a loop",
      () =>
        escaped(
          (body) => loop(0, 2, body),
          () => variable("int32", 0),
        ).get(),
      "a variable",
    ],
    ["another kernel's value", ({ a }) => kernel({}, () => a.neg()), "is used outside"],
    ["another kernel's array", ({ y }) => kernel({}, () => y.at(0)), "outside the kernel()"],
  ])("%s", (_, body, text) => {
    expect(() => kernel(PARAMETERS, body)).toThrow(refusal("INVALID_ARGUMENT", text));
  });

  test.each([
    [() => kernel(null, () => {}), "parameters must be an object"],
    [() => kernel({ a: "uint8" }, () => {}), "the type of the scalar a"],
    [() => kernel({ x: input }, () => {}), "parameter x"],
    [() => kernel({}, "body"), "must be a function"],
    [() => kernel({}, () => {}, { name: 1 }), "options.name"],
    [() => input("float"), "dtype must be one of"],
    [() => output("int32", -1), "rank"],
    [() => inputImage("rgb"), "format must be one of"],
    [() => constant("int32", 1), "only inside the body"],
    [() => launchableOf({ name: "kernel", parameters: {} }), "must be a Kernel"],
  ])("%s", (action, text) => {
    expect(action).toThrow(refusal("INVALID_ARGUMENT", text));
  });
});

describe("limits", { timeout: 60_000 }, () => {
  const chain = (length) =>
    kernel({ y: output("int32") }, ({ y }, [i]) => {
      let value = i;
      for (let step = 0; step < length; step++) value = value.add(i);
      y.set(i, value);
    });
  const nest = (depth) => (depth === 0 ? undefined : loop(0, 1, () => nest(depth - 1)));

  test("a chain just inside the limit lowers and runs", () => {
    const y = new Int32Array(2);
    runOnHost(chain(49_900), [2], { y });
    expect([...y]).toEqual([0, 49_901]);
  });

  test("an endless body, deep nesting and a high rank are refused", () => {
    expect(() => chain(Infinity)).toThrow(refusal("LIMIT_EXCEEDED", "50000 operations"));
    expect(kernel({}, () => nest(32)).name).toBe("kernel");
    expect(() => kernel({}, () => nest(33))).toThrow(refusal("LIMIT_EXCEEDED", "32 deep"));
    expect(() => input("int32", 9)).toThrow(refusal("LIMIT_EXCEEDED", "rank 8"));
  });
});

test("plain choices give a bool, an int32, an int64 or a float32", () => {
  const choices = [
    [true, false],
    [1, 2],
    [1n, 2],
    [1, 0.5],
  ];
  const types = escaped(
    (body) => kernel({}, body),
    (_, [i]) => choices.map((pair) => select(i.eq(0), ...pair).type),
  );
  expect(types).toEqual(["bool", "int32", "int64", "float32"]);
});

test("the body runs once, and may define a kernel or survive a refusal on the way", () => {
  let runs = 0;
  const outer = kernel({ y: output("int32") }, ({ y }, [i]) => {
    runs++;
    kernel({}, (_, [j]) => j.neg());
    expect(() => loop(0, 2, (step) => step.sqrt())).toThrow();
    y.set(i, i.add(1));
  });
  const y = new Int32Array(2);
  runOnHost(outer, [1], { y });
  runOnHost(outer, [2, 1], { y });
  expect([runs, ...y]).toEqual([1, 1, 2]);
});

test("a parameter may be named __proto__", () => {
  const parameters = Object.fromEntries([["__proto__", output("int32")]]);
  const named = kernel(parameters, (inputs) => Object.values(inputs)[0].set(0, 1));
  expect(typicalProgram(named).arrays.map(({ name }) => name)).toEqual(["__proto__"]);
});

test("a kernel says what it reads and writes, and which dtypes it needs", () => {
  const parameters = { unused: input("int8"), x: input("float16"), y: output("int32"), z: output("int32") };
  const launchable = launchableOf(
    kernel(parameters, ({ x, y, z }, [i]) => {
      y.set(i, z.atomicAdd(i, x.at(i).cast("float64").cast("int32")));
    }),
  );
  const uses = launchable.parameters.map(({ reads, writes }) => (reads ? "r" : "") + (writes ? "w" : ""));
  expect(uses).toEqual(["", "r", "w", "rw"]);
  expect(launchable.dtypes).toEqual(["int8", "float16", "int32", "float64"]);
});

test.each([
  ["scratch", () => [scratch("float32", [8000]), scratch("float32", [200])], "32768"],
  ["a table", () => table("int8", new Int8Array(4097)), "4096"],
])("%s past its limit is refused at once", (_, body, text) => {
  expect(() => kernel({}, body)).toThrow(refusal("LIMIT_EXCEEDED", text));
});

test("a select of two numbers takes the type of what it meets, and otherwise stays an int32", () => {
  const choose = kernel({ y: output("float32") }, ({ y }, [i]) => {
    y.set(0, select(i.eq(0), 255, 0));
    y.set(1, select(i.eq(0), 1, 0).div(2).cast("float32"));
  });
  const y = Float32Array.of(7, 7);
  runOnHost(choose, [1], { y });
  expect([...y]).toEqual([255, 0]);
});
