import { input, kernel, output } from "@halyard/core/kernel";
import { equal, rejectsCode, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { sequence, tensorOf, zeros } from "../kernels/evaluate.ts";

const counting = (length: number) => sequence(length, (at) => at);

export const viewCases = topic("tensor views", {
  async "select takes one position of an axis, from either end"(t) {
    const x = tensorOf(t, "int32", counting(6), [2, 3]);
    equal(await x.select(0, 1).toArray(), [3, 4, 5]);
    equal(await x.select(1, -1).toArray(), [2, 5]);
    equal(await x.select(0, 0).select(0, 1).toArray(), 1);
    throwsCode("OUT_OF_RANGE", () => x.select(1, 3), 3);
  },

  async "view gives the same bytes as another dtype, and scales the last size"(t) {
    const x = tensorOf(t, "uint8", [1, 0, 2, 0, 3, 0, 0, 1], [2, 4]);
    equal(await x.view("uint16").toArray(), [
      [1, 2],
      [3, 256],
    ]);
    x.view("int32").select(0, 0).fill(-1);
    equal(await x.read(), [255, 255, 255, 255, 3, 0, 0, 1]);
    throwsCode("INVALID_ARGUMENT", () => x.slice(1, 0, 3).view("uint16"));
  },

  async "copyFrom converts only when told to"(t) {
    const [from, to] = [tensorOf(t, "float32", [1.5, -2.5]), zeros(t, "int16", [2])];
    throwsCode("INVALID_ARGUMENT", () => to.copyFrom(from as never), "cast");
    equal(await to.copyFrom(from, { cast: true }).read(), [1, -2]);
  },

  async "map gives a contiguous tensor's elements"(t) {
    const x = tensorOf(t, "int32", counting(6), [2, 3]);
    const mapping = await x.select(0, 1).map("read-write");
    equal(mapping.data, [3, 4, 5], "the mapped data");
    mapping.data[1] = 9;
    mapping.unmap();
    equal(await x.read(), [0, 1, 2, 3, 9, 5]);
    await rejectsCode("INVALID_ARGUMENT", x.permute([1, 0]).map("read"), "contiguous");
  },

  "a launch may go from some columns of a tensor to its others": {
    needs: ["kernels"],
    async run(t) {
      const negate = kernel({ x: input("int32", 2), y: output("int32", 2) }, ({ x, y }, [i, j]) =>
        y.set([i, j], x.at(i, j).neg()),
      );
      const all = tensorOf(
        t,
        "int32",
        sequence(16, (at) => at + 1),
        [2, 8],
      );
      t.device.stream.launch(negate, [2, 4], { x: all.slice(1, 0, 4), y: all.slice(1, 4, 8) });
      equal(await all.read(), [1, 2, 3, 4, -1, -2, -3, -4, 9, 10, 11, 12, -9, -10, -11, -12]);
      const sharing = { x: all.slice(1, 0, 4), y: all.slice(1, 3, 7) };
      throwsCode("INVALID_ARGUMENT", () => t.device.stream.launch(negate, [2, 4], sharing), "overlap");
    },
  },
});
