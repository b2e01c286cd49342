import { HalyardError, Tensor } from "@halyard/core";
import { wrongType } from "../handles.ts";
import { gpuDeviceOf } from "./arguments.ts";
import type { Global } from "./host-types.ts";

/**
 * The GPUBuffer of a tensor, for libraries that take neither an offset nor strides. It may be longer than the tensor.
 * Submit work on it inside `stream.external`, which keeps that work in program order.
 *
 * @throws INVALID_ARGUMENT unless the tensor is contiguous and starts at byte 0 of its GPUBuffer.
 */
export function gpuBufferOf(tensor: Tensor): Global<"GPUBuffer", unknown> {
  if (!(tensor instanceof Tensor)) throw wrongType("tensor", "a Tensor", tensor);
  gpuDeviceOf(tensor, "tensor");
  const { handle, byteOffset } = tensor.buffer.native;
  if (tensor.size === 0) throw refusal("has no elements, and so no GPUBuffer");
  if (!tensor.isContiguous) {
    throw refusal(`has the strides [${tensor.strides.join(", ")}], and is not contiguous; pass tensor.clone()`);
  }
  if (byteOffset !== 0) {
    throw refusal(
      `starts at byte ${byteOffset} of its GPUBuffer, not at 0; pass tensor.clone(), and use no poolAllocator`,
    );
  }
  return handle as GPUBuffer;
}

function refusal(problem: string): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `the tensor given to gpuBufferOf ${problem}`);
}
