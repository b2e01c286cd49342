import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import "@halyard/cpu";

const square = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => {
  y.set(i, x.at(i).mul(x.at(i)));
});

// A small launch runs at the call. A large one takes turns of the event loop, or threads.
test.each([3, 4_000_000])("squares %d values", async (size) => {
  const device = await openDevice("cpu");
  const x = Tensor.empty([size], { device }).fill(3);
  const y = Tensor.zeros([size], { device });
  device.stream.launch(square, [size], { x, y });
  expect((await y.read()).slice(-3)).toEqual(Float32Array.of(9, 9, 9));
  await device.close();
});
