import { createRequire } from "node:module";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { UNAVAILABLE } from "./support/child.ts";

const load = () => createRequire(import.meta.url)(`../prebuilds/${process.platform}-${process.arch}/halyard-cpu.node`);

describe.skipIf(UNAVAILABLE)("the addon", () => {
  test("no values crash it, in any order of calls", () => {
    const addon = load();
    const detached = new Uint8Array(8);
    structuredClone(detached.buffer, { transfer: [detached.buffer] });
    const odd = [
      undefined,
      null,
      -1,
      0.5,
      Number.NaN,
      2 ** 32,
      2 ** 53 - 1,
      2 ** 64,
      1n,
      "",
      "\0",
      {},
      () => {},
      detached,
    ];
    const bytes = [1, 3, 8, 24, 64].map((length) => new Uint8Array(length));
    const kinds = {
      i: fc.nat(5).map((which) => ({ which })),
      n: fc.constantFrom(0, 1, 2, 8, 63, 64, 65, 2 ** 32 - 1, 2 ** 53 - 1),
      b: fc.boolean(),
      a: fc.constantFrom(...bytes),
    };
    // Mostly of the right kinds, so that calls get past their first check.
    const shapes = {
      ...{ allocate: "nn", borrow: "a", addressOf: "i", view: "inn", copyIn: "ina", copyOut: "ina", loadKernel: "n" },
      ...{ createDevice: "nb", createStream: "i", launch: "ibinnnna", copyRows: "ibinninnnn", fill: "ibinna" },
      ...{ mark: "inb", resume: "i", isIdle: "i", destroy: "i", describeProcessor: "" },
      ...{ beginGraph: "i", endGraph: "i", replay: "ii", createTimer: "i", stamp: "ii", readTimer: "i" },
    };
    expect(Object.keys(shapes).sort()).toEqual(Object.keys(addon).sort());
    const argumentOf = (kind) => fc.oneof({ arbitrary: kinds[kind], weight: 12 }, fc.constantFrom(...odd));
    const call = fc.oneof(
      ...Object.entries(shapes).map(([name, shape]) => fc.tuple(fc.constant(name), ...[...shape].map(argumentOf))),
    );
    let accepted = 0;
    const survives = fc.property(fc.array(call, { minLength: 100, maxLength: 200 }), (calls) => {
      const device = addon.createDevice(2, () => {});
      const ids = [device, addon.createStream(device), addon.allocate(64, 8), addon.borrow(new Uint8Array(64))];
      addon.beginGraph(ids[1]);
      addon.fill(ids[1], false, ids[2], 0, 64, bytes[0]);
      ids.push(addon.endGraph(ids[1]), addon.createTimer(device));
      for (const [name, ...values] of calls) {
        try {
          addon[name](...values.map((value) => (value?.which === undefined ? value : ids[value.which])));
          accepted++;
        } catch (error) {
          expect(error.message).not.toBe("");
        }
      }
      for (const id of ids) addon.destroy(id);
    });
    fc.assert(survives, { seed: 1, numRuns: 100 });
    expect(accepted).toBeGreaterThan(1000);
  });

  test("a range must lie inside its memory, however its size overflows", () => {
    const addon = load();
    const [stream, memory] = [addon.createStream(addon.createDevice(1, () => {})), addon.allocate(64, 8)];
    const copyRows = (offset, pitch, rowBytes, rows) => () =>
      addon.copyRows(stream, true, memory, offset, pitch, memory, 0, 0, rowBytes, rows);
    expect(copyRows(32, 16, 16, 2)()).toBe(true);
    for (const call of [
      copyRows(33, 16, 16, 2),
      copyRows(0, 2 ** 40, 1, 2 ** 24 + 1),
      () => addon.view(memory, 64, 1),
    ]) {
      expect(call).toThrow("leaves its memory");
    }
  });
});
