import { invalid } from "../../base/checks.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ValueType } from "../../ir/program.ts";
import { emitLine } from "../diagnostics/print-log.ts";
import { Tracer } from "./tracer.ts";
import { checkNoVariable, operandOf, Value } from "./value.ts";

/**
 * Prints one line from the device, at each point that reaches it, with spaces between the parts. Lines go to the
 * device's `onPrint`. A launch prints at most 1,000 lines, and then a count of the rest. Put the call in a `when` to
 * choose the points.
 */
export function print(...parts: readonly (string | Value<ValueType>)[]): void {
  const tracer = Tracer.current("print()");
  tracer.checkMayStore("print()");
  const values: Node[] = [];
  const format = parts.map((part, position) => {
    const name = `part ${position} of print()`;
    checkNoVariable(part, name);
    if (part instanceof Value) {
      values.push(operandOf(tracer, part.type, part, name));
      return { type: part.type };
    }
    if (typeof part !== "string") throw invalid(name, "a string or a kernel's value", part);
    const example = `print("x is", x), and not print(\`x is \${x}\`)`;
    if (/Value<\w+>/.test(part)) tracer.onSlip(`a string cannot hold a kernel's value. Write ${example}`);
    return part;
  });
  emitLine(tracer, tracer.lineFormats.push(format) - 1, values);
}
