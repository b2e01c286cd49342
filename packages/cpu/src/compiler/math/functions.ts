// The math functions, by the IR's names.

import type { Code, FunctionBody } from "../wasm/code.ts";
import type { Node } from "../wasm/graph.ts";
import { exp, log, tanh } from "./exponential.ts";
import { Floats } from "./floats.ts";
import { fmod } from "./fmod.ts";
import { pow32, pow64 } from "./power.ts";
import { cos, sin } from "./trigonometry.ts";

/** `fmod`, `pow32` and `pow64` take float64 only. */
const FUNCTIONS = { exp, log, tanh, sin, cos, fmod, pow32, pow64 };

export type MathFunction = keyof typeof FUNCTIONS;

/** A function with more nodes than this calls its math instead of inlining it, to stay inside engines' size limits. */
const MAX_INLINING_NODES = 20_000;

const bodies = new Map<string, FunctionBody>();

export function applyMath(code: Code, name: MathFunction, shape: Floats["shape"], ...operands: Node[]): Node {
  const inline = (code: Code, ...operands: Node[]) =>
    (FUNCTIONS[name] as (floats: Floats, ...operands: Node[]) => Node)(new Floats(code, shape), ...operands);
  if (code.nodeCount < MAX_INLINING_NODES) return inline(code, ...operands);
  const body = bodies.get(name + shape) ?? inline;
  bodies.set(name + shape, body);
  return code.apply(body, ...operands);
}
