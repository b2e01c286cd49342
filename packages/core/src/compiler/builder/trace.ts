import { WARNER } from "../../base/slips.ts";
import { bitsOf } from "../../ir/types.ts";
import { forEachStatement, isValue, memoryOf, readsMemory, writesMemory } from "../../ir/walk.ts";
import type { LineFormat } from "../diagnostics/print-log.ts";
import type { ParameterDefinition } from "../launchable.ts";
import { dtypesOf, fixedSizesOf } from "../parameters.ts";
import type { TracedKernel } from "../traced.ts";
import { TracedMemory } from "./access.ts";
import { arrayHandle } from "./arrays.ts";
import { imageHandle } from "./images.ts";
import { runBody, Tracer } from "./tracer.ts";
import { Value } from "./value.ts";

/** How many indices a body gets, unless it declares a `gridRank`. */
const USUAL_INDICES = 3;

/** What the body gets for a parameter. */
function handleOf(tracer: Tracer, definition: ParameterDefinition, index: number): unknown {
  const { kind, name } = definition;
  if (kind === "scalar") return Value.of(tracer, tracer.scalar({ kind, index, name, type: definition.type }));
  const { writable } = definition;
  const sizes = fixedSizesOf(definition);
  return kind === "array"
    ? arrayHandle(new TracedMemory(tracer, { kind, index, name, dtype: definition.dtype, writable }, sizes))
    : imageHandle(new TracedMemory(tracer, { kind, index, name, format: definition.format, writable }, sizes));
}

/** Runs a kernel's body once, and keeps what it did. */
export function trace(
  { name, gridRank }: { readonly name: string; readonly gridRank?: number | undefined },
  definitions: readonly ParameterDefinition[],
  body: (inputs: never, index: never) => void,
  listener = WARNER,
): TracedKernel & { readonly lineFormats: readonly LineFormat[] } {
  const tracer = new Tracer(definitions.length, listener);
  const inputs = Object.fromEntries(definitions.map((each, position) => [each.name, handleOf(tracer, each, position)]));
  const index = Array.from({ length: gridRank ?? USUAL_INDICES }, (_, axis) =>
    Value.of(tracer, tracer.gridIndex(axis)),
  );
  const returned = tracer.during(() => runBody("the body of kernel()", body, inputs as never, index as never));

  const dtypes = dtypesOf(definitions);
  const [read, written] = [new Set<number | undefined>(), new Set<number | undefined>()];
  forEachStatement(tracer.block, (statement) => {
    if (isValue(statement) && bitsOf(statement.type) === 64) dtypes.add(statement.type);
    if (readsMemory(statement)) read.add(memoryOf(statement)?.index);
    if (writesMemory(statement)) written.add(memoryOf(statement)?.index);
  });
  const parameters = definitions.map((definition, position) =>
    definition.kind === "scalar"
      ? definition
      : { ...definition, reads: read.has(position), writes: written.has(position) },
  );
  const { block, privateShapes, tables, lineFormats } = tracer;
  if (lineFormats.length === 0 && !parameters.some((parameter) => parameter.kind !== "scalar" && parameter.writes)) {
    const advice = returned instanceof Value ? "What its body returns is ignored: store it" : "Store its results";
    tracer.onSlip(
      `the kernel ${JSON.stringify(name)} stores nothing, so its launches do nothing. ${advice} with y.set(i, …)`,
    );
  }
  return { name, parameters, gridRank, dtypes: [...dtypes], body: block, privateShapes, tables, lineFormats };
}
