// The verifier, the listing, and what the printer and the interpreter do with the wider IR.

import { expect, test } from "vitest";
import { printKernel } from "../../src/compiler/printer/index.ts";
import { listProgram } from "../../src/ir/listing.ts";
import { verify } from "../../src/ir/verify.ts";
import { input, kernel, output, parallel, sum, when } from "../../src/kernel.ts";
import { lowerLaunch, runOnHost, typicalProgram } from "./host.ts";
import { build, X, Y } from "./listing.ts";
import { PLAIN_C } from "./printer/plain-c.ts";

test.each([
  ["is no operation", (w) => w.emit({ op: "spin", operands: [] })],
  ["has 1 operands", (w) => w.emit({ op: "add", type: "int32", operands: [w.i] })],
  ["has the types int32, bool, int32", (w) => w.emit({ op: "add", type: "int32", operands: [w.i, w.yes] })],
  ["is not for int32", (w) => w.unary("sqrt", w.i)],
  ["writes to an input", (w) => w.store(w.i, X)],
  ["has no loop", (w) => w.when(w.yes, () => w.breakIf(w.yes))],
  ["defines a value a second time", (w) => w.emit(w.i)],
  [
    "uses what is not in scope",
    (w) => {
      const inner = [];
      w.loop((index) => inner.push(index));
      w.store(inner[0], Y);
    },
  ],
])("the verifier finds a statement that %s", (problem, write) => {
  expect(() => verify(build(write), "a test")).toThrow(problem);
});

test("a program lists as text", () => {
  const rowSums = kernel(
    { x: input("float32", ["m", "n"]), y: output("float32", ["m"]) },
    ({ x, y }, [i]) =>
      when(i.gt(0), () =>
        y.set(
          i,
          sum(0, x.shape[1], (j) => x.at(i, j)),
        ),
      ),
    { name: "row sums" },
  );
  const args = { x: { data: new Float32Array(60), shape: [6, 10] }, y: new Float32Array(6) };
  expect(listProgram(lowerLaunch(rowSums, [6], args, { forInterpreter: true }).program)).toMatchInlineSnapshot(`
    "kernel "row sums", grid of rank 1
    input x: float32[]
    output y: float32[]
    scalar $x_size1: int32
    scalar $x_stride0: int32

    v0: bool = gt(i0, 0)
    when(v0) {
      v1: int32 = mul(i0, $x_stride0)
      v2: float32 = sum(0, $x_size1) (v3: int32) => {
        v4: int32 = add(v1, v3)
        v5: float32 = load(x, v4, true)
        yield(v5)
      }
      store(y, i0, true, v2)
    }"
  `);
});

test("the printer refuses an operation that it does not know, or that the dialect lacks", () => {
  const program = typicalProgram(kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, i)));
  const printWith = (op) => () => printKernel({ ...program, body: [{ op, operands: [] }] }, PLAIN_C);
  expect(printWith("spin")).toThrow("spin");
  expect(printWith("barrier")).toThrow("the dialect's barrier");
});

test("the interpreter takes every step of a range once, out of order", () => {
  const order = kernel({ next: output("int32"), y: output("int32") }, ({ next, y }) =>
    parallel(0, 20, (j) => y.set(next.atomicAdd(0, 1), j)),
  );
  const y = new Int32Array(20);
  runOnHost(order, [1], { next: new Int32Array(1), y }, { forInterpreter: true });
  expect(y.toSorted()).toEqual(y.map((_, j) => j));
  expect(y).not.toEqual(y.toSorted());
});

test("a new atomic is UNSUPPORTED on a backend that has only the released IR", () => {
  const lowest = kernel({ y: output("int32") }, ({ y }, [i]) => void y.atomicMin(0, i));
  expect(() => runOnHost(lowest, [2], { y: new Int32Array(1) })).toThrow(
    expect.objectContaining({ code: "UNSUPPORTED" }),
  );
});
