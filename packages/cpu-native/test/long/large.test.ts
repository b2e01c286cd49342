import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { expect, test } from "vitest";
import { UNAVAILABLE } from "../support/child.ts";

const GIB = 2 ** 30;

test("6 GiB of tensors, one of them past 4 GiB, take kernels, copies and mappings", async ({ skip }) => {
  skip(UNAVAILABLE !== undefined, UNAVAILABLE);
  await using device = await openDevice("cpu-native");
  skip(device.info.limits.maxBufferBytes < 10 * GIB, "this machine has less than 10 GiB");
  const [large, small] = [5, 1].map((size) => Tensor.empty([(size * GIB) / 4], { device, dtype: "int32" }));
  const number = kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, i));
  const pick = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i.mul(5).add(4))));
  device.stream.launch(number, large.shape, { y: large });
  device.stream.launch(pick, small.shape, { x: large, y: small });
  const last = large.size - 1;
  expect([...(await small.slice(0, small.size - 2).read())]).toEqual([last - 5, last]);

  device.stream.copy(small.buffer, large.buffer.subBuffer(4 * GIB));
  using mapping = await large.buffer.subBuffer(4 * GIB - 4, 12).map("read");
  expect([...new Int32Array(mapping.bytes.slice().buffer)]).toEqual([GIB - 1, 4, 9]);
  mapping.unmap();
  await expect(large.buffer.map("read")).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
});
