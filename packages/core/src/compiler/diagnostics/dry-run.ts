// Cuts an instrumented kernel down to its instruments, and what they need.

import type { IrBlock, Node, Statement } from "../../ir/nodes.ts";
import type { ArraySlot } from "../../ir/program.ts";
import { rewrite } from "../../ir/rewrite.ts";
import { flatten, forEachStatement, isValue, memoryOf, readsMemory, stepOf, writesMemory } from "../../ir/walk.ts";
import { eliminateDeadCode } from "../passes/dead-code.ts";
import type { TracedKernel } from "../traced.ts";

/** Stands for what the kernel has stored, which a dry run cannot load. */
const UNKNOWN: ArraySlot = { kind: "array", index: -1, name: "unknown", dtype: "int32", writable: false };

/** Turns each range whose results nothing uses into a `parallel`, so that its terms are not computed. */
function dropUnusedResults(given: IrBlock): IrBlock {
  const body = eliminateDeadCode(given);
  const used = new Set(flatten(body).flatMap(({ operands }): readonly Node[] => operands));
  let hasChanged = false;
  const thinner = rewrite(body, (statement, out) => {
    if (statement.op !== "range" || statement.kind === "parallel" || statement.kind === "scan")
      return out.emit(statement);
    if (statement.results.some((result) => used.has(result))) return out.emit(statement);
    hasChanged = true;
    const step = stepOf(statement);
    const region = { ...step, body: step.body.with(-1, { op: "yield", operands: [] }) };
    out.range("parallel", [statement.operands[0], statement.operands[1]], [region]);
    return undefined;
  });
  return hasChanged ? dropUnusedResults(thinner) : body;
}

/**
 * The kernel without its stores to parameters. Undefined where what is left depends on them. `aliases` is as in a
 * `BoundLaunch`.
 */
export function dryRunOf(kernel: TracedKernel, aliases: readonly number[] | undefined): TracedKernel | undefined {
  const viewOf = (statement: Statement): number | undefined => {
    const index = memoryOf(statement)?.index ?? -1;
    return index >= 0 && index < kernel.parameters.length ? (aliases?.[index] ?? index) : undefined;
  };
  const stored = new Set<number | undefined>();
  const lateLoads = new Set<Statement>();
  forEachStatement(kernel.body, (statement) => {
    // A loop's loads come after the stores of its earlier rounds. A range's steps may not see each other's.
    for (const each of statement.op === "loop" ? flatten([statement]) : [statement]) {
      if (writesMemory(each)) stored.add(viewOf(each));
    }
    if (readsMemory(statement) && viewOf(statement) !== undefined && stored.has(viewOf(statement)))
      lateLoads.add(statement);
  });

  const body = dropUnusedResults(
    rewrite(kernel.body, (statement, out, original) => {
      if (lateLoads.has(original) && isValue(statement))
        return out.emit({ ...out.load(UNKNOWN, out.int(0)), type: statement.type });
      return writesMemory(statement) && viewOf(statement) !== undefined ? undefined : out.emit(statement);
    }),
  );
  const memories = new Set(flatten(body).map(memoryOf));
  if (memories.has(UNKNOWN)) return undefined;
  const read = new Set([...memories].map((slot) => slot?.index));
  const parameters = kernel.parameters.map((each, position) =>
    each.kind === "scalar" ? each : { ...each, writes: false, isUnused: !read.has(position) },
  );
  return { ...kernel, parameters, body };
}
