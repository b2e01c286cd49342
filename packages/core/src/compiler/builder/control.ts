import { checkChoice, invalid } from "../../base/checks.ts";
import type { IrValue, ValueType } from "../../ir/program.ts";
import { VALUE_TYPES } from "../../ir/types.ts";
import { checkScalar } from "../scalar.ts";
import { misuse, Recording, runBody } from "./recording.ts";
import { type Index, type Operand, operandOf, Value } from "./value.ts";

/** A mutable local of one grid point. */
export interface Variable<T extends ValueType> {
  /** What it holds now. A later `set` does not change this value. */
  get(): Value<T>;
  /** Replaces what it holds. */
  set(value: Operand<T>): void;
}

/** Refuses a JavaScript boolean, which mostly comes from `a === b` or `!a` written by mistake. */
function conditionOf(recording: Recording, condition: unknown, user: string): IrValue {
  const name = `the condition of ${user}`;
  if (!(condition instanceof Value)) throw invalid(name, "a kernel's bool value, such as a.lt(b)", condition);
  return operandOf(recording, "bool", condition, name);
}

/** A number as a value of `type`, for where it comes first: `constant("float32", 1).div(x)`. */
export function constant<T extends ValueType>(type: T, value: number | bigint | boolean): Value<T> {
  const recording = Recording.current("constant()");
  checkChoice(type, VALUE_TYPES, "the type of constant()");
  return Value.of(recording, recording.constant(type, checkScalar(type, value, "the value of constant()")));
}

/** Declares a mutable local, which lasts to the end of the block that declares it. */
export function variable<T extends ValueType>(type: T, initial: Operand<NoInfer<T>>): Variable<T> {
  const recording = Recording.current("variable()");
  const { scope } = recording;
  const local = { type: checkChoice(type, VALUE_TYPES, "the type of variable()") };
  const first = operandOf(recording, type, initial, "a variable's initial value");
  recording.emit({ op: "declare", operands: [first], variable: local });
  const checkOpen = () => Recording.current("a variable").checkOpen(scope, "a variable");
  return {
    get() {
      checkOpen();
      return Value.of(recording, recording.emit({ op: "get", type, operands: [], variable: local }));
    },
    set(value) {
      checkOpen();
      const next = operandOf(recording, type, value, "a variable's new value");
      recording.emit({ op: "set", operands: [next], variable: local });
    },
  };
}

function typeOfChoice(yes: unknown, no: unknown): ValueType {
  if (yes instanceof Value) return yes.type;
  if (no instanceof Value) return no.type;
  if (typeof yes === "boolean") return "bool";
  if (typeof yes === "bigint" || typeof no === "bigint") return "int64";
  return Number.isInteger(yes) && Number.isInteger(no) ? "int32" : "float32";
}

/** `yes` or `no`; both are computed. Two plain numbers give an int32 if both are whole, else a float32. */
export function select<T extends ValueType>(condition: Value<"bool">, yes: Operand<T>, no: Operand<T>): Value<T> {
  const recording = Recording.current("select()");
  const type = typeOfChoice(yes, no);
  const chosen = recording.select(
    conditionOf(recording, condition, "select()"),
    operandOf(recording, type, yes, "the first choice of select()"),
    operandOf(recording, type, no, "the second choice of select()"),
  );
  return Value.of(recording, chosen);
}

/** Does `then` at the points where `condition` holds, and `otherwise` at the rest. */
export function when(condition: Value<"bool">, then: () => void, otherwise: () => void = () => {}): void {
  const recording = Recording.current("when()");
  recording.emit({
    op: "when",
    operands: [conditionOf(recording, condition, "when()")],
    body: recording.scoped(false, () => runBody("the first branch of when()", then)),
    otherwise: recording.scoped(false, () => runBody("the second branch of when()", otherwise)),
  });
}

/** Counts from `start` up to, not including, `end`. */
export function loop(start: Index, end: Index, body: (index: Value<"int32">) => void): void {
  const recording = Recording.current("loop()");
  const operands = [
    operandOf(recording, "int32", start, "the start of loop()"),
    operandOf(recording, "int32", end, "the end of loop()"),
  ] as const;
  const index: IrValue = { op: "loopIndex", type: "int32", operands: [] };
  recording.loops.set(index, operands);
  const block = recording.scoped(true, () => runBody("the body of loop()", body, Value.of(recording, index)));
  recording.emit({ op: "loop", operands, index, body: block });
}

/** Leaves the innermost loop. */
export function breakIf(condition: Value<"bool">): void {
  const recording = Recording.current("breakIf()");
  if (!recording.scopes.some(({ isLoop }) => isLoop)) {
    throw misuse("breakIf() is outside every loop(). To skip the rest of a kernel, put it in a when()");
  }
  recording.emit({ op: "breakIf", operands: [conditionOf(recording, condition, "breakIf()")] });
}
