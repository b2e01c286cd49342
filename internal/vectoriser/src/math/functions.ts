// The math functions, by the IR's names.

import type { Code } from "../ir/code.ts";
import type { Node } from "../ir/graph.ts";
import { exp, log, tanh } from "./exponential.ts";
import { Floats } from "./floats.ts";
import { fmod } from "./fmod.ts";
import { pow32, pow64 } from "./power.ts";
import { cos, sin } from "./trigonometry.ts";

/** `fmod`, `pow32` and `pow64` take float64 only. */
const FUNCTIONS = { exp, log, tanh, sin, cos, fmod, pow32, pow64 };

export type MathFunction = keyof typeof FUNCTIONS;

export function applyMath(code: Code, name: MathFunction, shape: Floats["shape"], ...operands: Node[]): Node {
  const body = (own: Code, ...parameters: Node[]) =>
    (FUNCTIONS[name] as (floats: Floats, ...operands: Node[]) => Node)(new Floats(own, shape), ...parameters);
  return code.expand(`${name} ${shape}`, body, ...operands);
}
