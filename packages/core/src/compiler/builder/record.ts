import type { Scalar } from "../../ir/types.ts";
import { forEachStatement, isValue } from "../../ir/walk.ts";
import type { ParameterDefinition } from "../launchable.ts";
import type { RecordedKernel } from "../lowering/recorded.ts";
import { dtypesOf } from "../parameters.ts";
import { type Declared, declareArray, declareImage } from "./memory.ts";
import { Recording, runBody } from "./recording.ts";
import { Value } from "./value.ts";

function declare(recording: Recording, definition: ParameterDefinition, index: number): Declared {
  const { kind, name } = definition;
  if (kind === "scalar") {
    const { slot } = recording.quantities.add(name, definition.type, ({ args }) => args[index] as Scalar);
    return { handle: Value.of(recording, recording.scalar(slot)) };
  }
  const { writable } = definition;
  return kind === "array"
    ? declareArray(recording, { kind, index, name, dtype: definition.dtype, writable }, definition.rank)
    : declareImage(recording, { kind, index, name, format: definition.format, writable });
}

/** Runs a kernel's body once, and keeps what it did. */
export function record(
  name: string,
  definitions: readonly ParameterDefinition[],
  body: (inputs: never, index: never) => void,
): RecordedKernel {
  const recording = new Recording();
  const declared = definitions.map((definition, position) => declare(recording, definition, position));
  const inputs = Object.fromEntries(definitions.map(({ name }, position) => [name, declared[position]?.handle]));
  const index = [0, 1, 2].map((axis) =>
    Value.of(recording, recording.emit({ op: "gridIndex", type: "int32", operands: [], axis })),
  );
  recording.during(() => runBody("the body of kernel()", body, inputs as never, index as never));

  const dtypes = dtypesOf(definitions);
  forEachStatement(recording.block, (statement) => {
    if (isValue(statement) && statement.type.endsWith("64")) dtypes.add(statement.type);
  });
  const memories = declared.map(({ memory }) => memory);
  const parameters = definitions.map((definition, position) => {
    const memory = memories[position];
    return memory ? { ...definition, reads: memory.reads, writes: memory.writes } : definition;
  });
  return { name, parameters, memories, quantities: recording.quantities, dtypes: [...dtypes], body: recording.block };
}
