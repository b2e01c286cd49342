// Encodes one function: drops dead nodes, nests those used once into their user, and gives the rest locals.

import { at, type Node, type NodeType, type Scope, type VectorFunction } from "@halyard/vectoriser";
import { CONTROL, INSTRUCTIONS, TYPE_CODES, unsigned } from "./opcodes.ts";
import { bytesOf } from "./selection.ts";

/** Bounds the encoder's recursion. */
const MAX_NESTING = 64;

interface Usage {
  /** The uses not yet encoded. */
  count: number;
  /** How deep it lies in its user's expression; 0 if it is held in a local. */
  nesting: number;
  /** Whether a loop that starts after it uses it. */
  entersLoop: boolean;
  /** Whether it is a swizzle's pattern, which takes fewer instructions if the engine can see what it is. */
  isPattern: boolean;
  local: number;
}

/** The live nodes, by id. Users come after their operands, so one backward walk finds them all. */
function findUsages(scope: Scope, usages: Usage[]): Usage[] {
  for (const node of scope.nodes.toReversed()) {
    if (node.kind !== "effect" && !usages[node.id]) continue;
    for (const body of node.bodies ?? []) findUsages(body, usages);
    const nesting = (usages[node.id]?.nesting ?? 0) + 1;
    for (const operand of node.operands) {
      const usage = usages[operand.id] ?? { count: 0, nesting: 0, entersLoop: false, isPattern: false, local: 0 };
      usages[operand.id] = usage;
      const nests = ++usage.count === 1 && operand.kind === "pure" && operand.scope === scope && nesting < MAX_NESTING;
      usage.nesting = nests ? nesting : 0;
      usage.isPattern ||= node.opcode === "i8x16.swizzle" && operand === node.operands[1];
      usage.entersLoop ||= operand.scope.loopDepth < scope.loopDepth;
    }
  }
  return usages;
}

const ZEROS: Partial<Record<NodeType, readonly number[]>> = {
  i32: [CONTROL.i32Const, 0],
  vector: [CONTROL.i32Const, 0, ...INSTRUCTIONS["i32x4.splat"].bytes],
};

/** A function's entry in the code section, without its length. */
export function encodeFunction({ parameters, locals, body, nodeCount }: VectorFunction): number[] {
  const usages = findUsages(body, new Array(nodeCount));
  const types = [...locals];
  const spare: Record<NodeType, number[]> = { i32: [], i64: [], f32: [], f64: [], vector: [] };
  const labels: Scope[] = [];
  const bytes: number[] = [];
  let unanchored: Node[] = [];

  function pushOperand(node: Node): void {
    const usage = at(usages, node.id);
    if (node.kind === "literal" || usage.nesting > 0) {
      pushNode(node);
      return;
    }
    bytes.push(CONTROL.localGet, ...unsigned(usage.local));
    if (--usage.count === 0 && !usage.entersLoop) spare[node.type as NodeType].push(usage.local);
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
      if (zero) bytes.push(...zero, CONTROL.localSet, ...unsigned(at(usages, id).local));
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
        usage.local = spare[node.type].pop() ?? types.push(node.type) - 1;
        bytes.push(CONTROL.localSet, ...unsigned(usage.local));
        if (usage.entersLoop && !usage.isPattern && node.kind === "pure") unanchored.push(node);
      } else {
        bytes.push(CONTROL.drop);
      }
    }
  }

  pushScope(body);
  const declared = types.slice(parameters.length).flatMap((type) => [1, TYPE_CODES[type]]);
  return unsigned(declared.length / 2).concat(declared, bytes, CONTROL.end);
}
