// The kernels before and after the model.

import { kernel, output } from "@halyard/core/kernel";

export const countFrom = kernel({ start: "int32", x: output("float32") }, ({ start, x }, [i]) => {
  x.set(i, start.add(i).rem(101).cast("float32"));
});

export const addHalf = kernel({ y: output("float32") }, ({ y }, [i]) => {
  y.set(i, y.at(i).add(0.5));
});
