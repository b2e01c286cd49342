import { input, kernel, output, when } from "@halyard/core/kernel";
import { describe, expect, test } from "vitest";
import { MIN_STRIPED_COLUMNS } from "../../../../internal/vectoriser/src/emission/walks.ts";
import { LOWEST_ADDRESS } from "../../src/compiler/wasm-kernel.ts";
import { ARRAYS, expectAgreement, patterned, run } from "./harness.ts";

describe.each(Object.keys(ARRAYS))("%s elements", (dtype) => {
  const vectors = { x: input(dtype), y: output(dtype) };
  const matrices = { x: input(dtype, 2), y: output(dtype, 2) };

  test.each([0, 1, -1, 2, -2, 3, 5, 6])("loads and stores with stride %i, running off both ends", (stride) => {
    const move = kernel({ ...vectors, z: output(dtype), first: "int32" }, ({ x, y, z, first }, [i]) => {
      y.set(i, x.at(i.mul(stride).add(first)));
      if (stride !== 0) z.set(i.mul(stride).add(first), x.at(i));
    });
    for (const first of [0, -7, 90, 2 ** 31 - 20]) {
      const [x, y, z] = [1, 2, 3].map((seed) => patterned(dtype, [83], seed * 1000));
      expectAgreement(move, [101], { x, y, z, first });
    }
  });

  test("every length of tail, and an empty input", () => {
    const copy = kernel(vectors, ({ x, y }, [i]) => y.set(i, x.at(i)));
    for (const length of [1, 2, 3, 4, 5, 15, 16, 17, 31, 35]) {
      expectAgreement(copy, [length], { x: patterned(dtype, [40]), y: patterned(dtype, [40], 99) });
    }
    expectAgreement(copy, [40], { x: patterned(dtype, [0]), y: patterned(dtype, [40]) });
  });

  test("gathers of neighbours and scatters, with some indices outside", () => {
    const shuffle = kernel({ ...matrices, order: input("int32") }, ({ x, y, order }, [i]) => {
      for (const channel of [4, 0, 1, 2, 3]) y.set([order.at(i), channel], x.at(order.at(i.add(1)), channel));
    });
    const order = Int32Array.from({ length: 97 }, (_, i) => (i === 50 ? -(2 ** 31) : ((i * 35) % 97) - 1));
    expectAgreement(shuffle, [97], { x: patterned(dtype, [94, 5]), y: patterned(dtype, [95, 5], 7777), order });
  });

  test.each([
    [4, 4],
    [3, 50],
    [13, 9],
    [70, 131],
    [27, 300],
    [150, 67],
  ])("transposes of %i by %i, by the load and by the store", (rows, columns) => {
    const byLoad = kernel(matrices, ({ x, y }, [i, j]) => y.set([i, j], x.at(j, i.add(1))));
    const byStore = kernel(matrices, ({ x, y }, [j, i]) => y.set([i, j], x.at(j, i)));
    const args = () => ({ x: patterned(dtype, [columns, rows]), y: patterned(dtype, [rows, columns], 1e6) });
    for (const alternative of dtype.endsWith("64") || rows < 9 ? [false] : [false, true]) {
      expectAgreement(byLoad, [rows, columns], args(), { alternative });
      expectAgreement(byStore, [columns, rows], args(), { alternative });
    }
  });

  test("a point's later store to an element wins, and the channel between its stores is untouched", () => {
    const overwrite = kernel(matrices, ({ x, y }, [i]) => {
      for (const [turn, channel] of [2, 0, 1, 4, 0, 2].entries()) y.set([i, channel], x.at(turn, i));
    });
    expectAgreement(overwrite, [50], { x: patterned(dtype, [6, 50]), y: patterned(dtype, [50, 5], 400) });
  });

  test.each([2, 3, 4])("%i interleaved channels, from planes and back", (channels) => {
    const swap = kernel({ ...matrices, z: output(dtype, 2) }, ({ x, y, z }, [i]) => {
      const pixel = Array.from({ length: channels }, (_, channel) => x.at(channel, i));
      for (const [channel, value] of pixel.entries()) y.set([i, channel], value);
      for (const channel of pixel.keys()) z.set([channel, i], y.at(i, channels - 1 - channel));
    });
    const planes = (seed) => patterned(dtype, [channels, 71], seed);
    expectAgreement(swap, [70], { x: planes(1), y: patterned(dtype, [71, channels], 500), z: planes(900) });
  });
});

test("a stencil with clamped and with zero borders", () => {
  for (const border of [(index, size) => index.clamp(0, size.sub(1)), (index) => index]) {
    const blur = kernel({ x: input("uint8", 2), y: output("uint8", 2) }, ({ x, y }, [i, j]) => {
      const taps = [-1, 0, 1].flatMap((down) =>
        [-2, 0, 1].map((across) => x.at(border(i.add(down), x.shape[0]), border(j.add(across), x.shape[1]))),
      );
      y.set([i, j], taps.reduce((total, tap) => total.add(tap)).div(9));
    });
    for (const shape of [
      [1, 1],
      [5, 16],
      [5, 17],
      [6, 67],
      [40, 3],
    ]) {
      expectAgreement(blur, shape, { x: patterned("uint8", shape), y: patterned("uint8", shape, 9) });
    }
  }
});

test.each(["uint8", "int16", "float32", "float64"])(
  "an interpolating gather of %s updates each point once",
  (dtype) => {
    const parameters = { x: input(dtype, 2), rows: input("int32"), y: output(dtype, 2), by: "int32" };
    const borders = [(index, size) => index.clamp(0, size.sub(1)), (index) => index];
    const rowChoices = [(i) => i.shr(1), (i, rows) => rows.at(i)];
    for (const [border, rowOf] of borders.flatMap((border) => rowChoices.map((rowOf) => [border, rowOf]))) {
      const resize = kernel(parameters, ({ x, rows, y, by }, [i, j]) => {
        const taps = [0, 1].flatMap((down) =>
          [-1, 0].map((across) =>
            x.at(border(rowOf(i, rows).add(down), x.shape[0]), border(j.mul(by).shr(2).add(across), x.shape[1])),
          ),
        );
        y.set(
          [i, j],
          taps.reduce((total, tap) => total.add(tap), y.at(i, j)),
        );
      });
      for (const shape of [
        [4, 16],
        [3, 50],
        [23, 67],
      ]) {
        const rows = Int32Array.from({ length: 23 }, (_, i) => ((i * 7) % 13) - 1);
        expectAgreement(resize, shape, { x: patterned(dtype, [11, 45]), rows, y: patterned(dtype, shape, 9), by: 3 });
      }
    }
  },
);

test("an update in place happens once, although a later index is outside", () => {
  const update = kernel({ x: input("int32"), y: output("int32"), z: output("int32") }, ({ x, y, z }, [i]) => {
    y.set(i, y.at(i).add(1));
    z.set(i, x.at(y.at(i).and(127)));
  });
  expectAgreement(update, [200], {
    x: patterned("int32", [120]),
    y: patterned("int32", [200]),
    z: new Int32Array(200),
  });
});

test.each([0, 1, 16, 37, 2 ** 18 + 5])("a row of %i more points than it takes for stripes has each once", (extra) => {
  const addIndex = kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, y.at(i).add(i)));
  const length = MIN_STRIPED_COLUMNS + extra;
  const y = new Int32Array(length + 64).fill(1);
  run(addIndex, [length], { y });
  expect(y.findIndex((value, i) => value !== (i < length ? i + 1 : 1))).toBe(-1);
});

test.each([1, 1024, 1100, 2 ** 20, 2 ** 29])(
  "an index that adds %i to its negative, in arrays at the lowest address",
  (by) => {
    const copy = kernel({ x: input("int32"), y: output("int32"), back: "int32" }, ({ x, y, back }, [i]) => {
      y.set(i.add(back).add(by), x.at(i.add(back).add(by)));
    });
    // With their three margins, these fill a page from `LOWEST_ADDRESS` on.
    const length = (65_536 - LOWEST_ADDRESS - 3 * 64) / 8;
    expectAgreement(copy, [length], { x: patterned("int32", [length]), y: new Int32Array(length), back: -by });
  },
);

test("arrays and arguments above 2^31, in shared memory", () => {
  const mix = kernel({ x: input("int32"), y: output("int32"), total: output("int32") }, ({ x, y, total }, [i]) => {
    y.set(i, x.at(i).add(x.at(x.at(i).and(63))));
    total.atomicAdd(i.and(1), 1);
  });
  const args = { x: patterned("int32", [50]), y: new Int32Array(50), total: new Int32Array(2) };
  expectAgreement(mix, [50], args, { shared: true, firstPage: 65_535 });
});

test.each([
  ["one counter", () => 0],
  ["several counters", (i) => i.rem(4)],
])("atomics on %s hand out each ticket once", (_, counterOf) => {
  const draw = kernel({ counters: output("uint32"), tickets: output("uint32") }, ({ counters, tickets }, [i]) => {
    when(i.rem(7).ne(0), () => tickets.set(i, counters.atomicAdd(counterOf(i), 2).add(1)));
  });
  const args = { counters: new Uint32Array(3), tickets: new Uint32Array(101) };
  run(draw, [101], args);
  const drawn = [[], [], [], []];
  for (const [i, ticket] of args.tickets.entries()) if (i % 7) drawn[counterOf({ rem: (n) => i % n })].push(ticket);
  for (const [counter, total] of args.counters.entries()) {
    expect(drawn[counter].sort((a, b) => a - b)).toEqual(Array.from({ length: total / 2 }, (_, turn) => 2 * turn + 1));
  }
  expect(
    drawn[3].filter((ticket) => ticket !== 1),
    "tickets of the counter that is outside",
  ).toEqual([]);
});
