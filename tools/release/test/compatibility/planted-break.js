// A break of the kind that the check must find: today's core, with an argument of a released method dropped.

import { Tensor } from "@halyard/core";

const { slice } = Tensor.prototype;
Tensor.prototype.slice = function (axis, start, end) {
  return slice.call(this, axis, start, end);
};
