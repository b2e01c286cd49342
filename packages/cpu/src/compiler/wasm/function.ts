// Encodes one function: drops dead nodes, nests those used once into their user, and gives the rest locals.

import {
  at,
  findUsages,
  type Node,
  type NodeType,
  type Scope,
  type Usage,
  type VectorFunction,
} from "@halyard/vectoriser";
import { CONTROL, INSTRUCTIONS, TYPE_CODES, unsigned } from "./opcodes.ts";
import { bytesOf } from "./selection.ts";

/** Bounds the encoder's recursion. */
const MAX_NESTING = 64;

/** A value that is held in a local. */
interface Held {
  readonly local: number;
  /** The uses not yet encoded. Infinity if a loop that starts after it uses it. */
  usesLeft: number;
}

/** Whether it is a swizzle's pattern, which takes fewer instructions if the engine can see what it is. */
function isPattern(node: Node, { users }: Usage): boolean {
  return users.some(({ opcode, operands }) => opcode === "i8x16.swizzle" && operands[1] === node);
}

const ZEROS: Partial<Record<NodeType, readonly number[]>> = {
  i32: [CONTROL.i32Const, 0],
  vector: [CONTROL.i32Const, 0, ...INSTRUCTIONS["i32x4.splat"].bytes],
};

/** A function's entry in the code section, without its length. */
export function encodeFunction(vectorFunction: VectorFunction): number[] {
  const { parameters, locals, body, nodeCount } = vectorFunction;
  const usages = findUsages(vectorFunction, MAX_NESTING);
  const held = new Array<Held | undefined>(nodeCount);
  const types = [...locals];
  const spare: Record<NodeType, number[]> = { i32: [], i64: [], f32: [], f64: [], vector: [] };
  const labels: Scope[] = [];
  const bytes: number[] = [];
  let unanchored: Node[] = [];

  function pushOperand(node: Node): void {
    const value = held[node.id];
    if (value === undefined) {
      pushNode(node);
      return;
    }
    bytes.push(CONTROL.localGet, ...unsigned(value.local));
    if (--value.usesLeft === 0) spare[node.type as NodeType].push(value.local);
  }

  function pushNode(node: Node): void {
    for (const operand of node.operands) pushOperand(operand);
    if (node.opcode === "loop") anchor();
    for (const byte of bytesOf(node)) bytes.push(byte);
    if (node.target) bytes.push(...unsigned(labels.length - 1 - labels.indexOf(node.target)));
    node.bodies?.forEach((scope, index, bodies) => {
      labels.push(scope);
      pushScope(scope);
      labels.pop();
      bytes.push(index + 1 < bodies.length ? CONTROL.else : CONTROL.end);
    });
  }

  /**
   * V8's sea-of-nodes scheduler sinks a computation back into a loop if an exit comes before its use. A branch that
   * is never taken, but that would overwrite the value, keeps it outside.
   */
  function anchor(): void {
    if (unanchored.length === 0) return;
    bytes.push(CONTROL.globalGet, 0, CONTROL.if, CONTROL.empty);
    for (const { id, type } of unanchored) {
      const zero = ZEROS[type as NodeType];
      if (zero) bytes.push(...zero, CONTROL.localSet, ...unsigned((at(held, id) as Held).local));
    }
    bytes.push(CONTROL.end);
    unanchored = [];
  }

  function pushScope(scope: Scope): void {
    for (const node of scope.nodes) {
      const usage = usages[node.id];
      if (node.kind !== "effect" && (!usage || usage.nesting > 0 || node.kind === "literal")) continue;
      pushNode(node);
      if (!node.type) continue;
      if (usage) {
        const local = spare[node.type].pop() ?? types.push(node.type) - 1;
        const entersLoop = usage.users.some((user) => user.scope.loopDepth > scope.loopDepth);
        held[node.id] = { local, usesLeft: entersLoop ? Infinity : usage.users.length };
        bytes.push(CONTROL.localSet, ...unsigned(local));
        if (entersLoop && node.kind === "pure" && !isPattern(node, usage)) unanchored.push(node);
      } else {
        bytes.push(CONTROL.drop);
      }
    }
  }

  pushScope(body);
  const declared = types.slice(parameters.length).flatMap((type) => [1, TYPE_CODES[type]]);
  return unsigned(declared.length / 2).concat(declared, bytes, CONTROL.end);
}
