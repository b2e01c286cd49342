// Float operations whose form depends on the engine, or on bits.

import type { ValueType } from "@halyard/core/plugin";
import { isWide, ModuleBuilder, type Node, splat32 } from "@halyard/vectoriser";
import { encodeModule } from "../wasm/module.ts";
import type { Code } from "../wasm/opcodes.ts";

let hasRelaxedSimd: boolean | undefined;

/** Whether the engine accepts a module that uses relaxed SIMD. */
function acceptsRelaxedSimd({ machine }: Code): boolean {
  const probe = new ModuleBuilder(machine);
  probe.define(["vector"], (code, vector) => code.op("f32x4.relaxed_madd", vector, vector, vector));
  return WebAssembly.validate(encodeModule(probe.functions, false));
}

/** Relaxed SIMD fuses wherever the processor can, and an engine must do the same throughout one process. */
export function multiplyAdd(code: Code, type: ValueType, left: Node, right: Node, addend: Node): Node {
  const shape = isWide(type) ? "f64x2" : "f32x4";
  hasRelaxedSimd ??= acceptsRelaxedSimd(code);
  if (hasRelaxedSimd) return code.op(`${shape}.relaxed_madd`, left, right, addend);
  return code.op(`${shape}.add`, addend, code.op(`${shape}.mul`, left, right));
}

/** No value on the way is subnormal, as some processors take a hundred times as long over those. */
export function decodeFloat16(code: Code, bits: Node): Node {
  const float = (value: number) => code.constant(Float32Array.of(value));
  // The exponent and the fraction move to a float32's places. Setting the four bits above them adds 224 to the exponent,
  // so that the highest stays that of infinity and NaN, and makes the sign negative. The factor undoes both.
  const raised = code.op("v128.or", code.op("i32x4.shl", bits, 13), splat32(code, 0xf000_0000));
  const normal = code.op("f32x4.mul", raised, float(-(2 ** -112)));
  // A subnormal float16 was given a leading 1 that it does not have. Its true value is this, which is otherwise greater.
  const subnormal = code.op("f32x4.sub", code.op("f32x4.add", normal, normal), float(2 ** -14));
  const sign = code.op("v128.and", code.op("i32x4.shl", bits, 16), float(-0));
  return code.op("v128.or", code.op("f32x4.pmin", normal, subnormal), sign);
}
