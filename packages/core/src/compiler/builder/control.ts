import { checkChoice, invalid } from "../../base/checks.ts";
import { knownOptions } from "../../base/slips.ts";
import type { Node } from "../../ir/nodes.ts";
import type { ValueType } from "../../ir/program.ts";
import { VALUE_TYPES } from "../../ir/types.ts";
import { checkScalar } from "../scalar.ts";
import { misuse, runBody, type Scope, Tracer } from "./tracer.ts";
import { checkNoVariable, type Index, type Operand, operandOf, type PlainChoice, Value } from "./value.ts";

/** A mutable local of one grid point. */
export interface Variable<T extends ValueType> {
  /** What it holds now. A later `set` does not change this value. */
  get(): Value<T>;
  /** Replaces what it holds. */
  set(value: Operand<T>): void;
}

/** Refuses a JavaScript boolean, which mostly comes from `a === b` or `!a` written by mistake. */
function conditionOf(tracer: Tracer, condition: unknown, user: string): Node {
  const name = `the condition of ${user}`;
  checkNoVariable(condition, name);
  if (!(condition instanceof Value)) throw invalid(name, "a kernel's bool value, such as a.lt(b)", condition);
  return operandOf(tracer, "bool", condition, name);
}

/** A number as a value of `type`, for where it comes first: `constant("float32", 1).div(x)`. */
export function constant<T extends ValueType>(type: T, value: number | bigint | boolean): Value<T> {
  const tracer = Tracer.current("constant()");
  checkChoice(type, VALUE_TYPES, "the type of constant()");
  return Value.of(tracer, tracer.constant(type, checkScalar(type, value, "the value of constant()")));
}

/** What a variable inherits: each method of a value, as an error that shows the missing `get()`. */
const VARIABLE_PROTOTYPE: object = {
  [Symbol.toStringTag]: "Variable",
  ...Object.fromEntries(
    Object.getOwnPropertyNames(Value.prototype).map((method) => [
      method,
      () => {
        throw misuse(`a variable() has no ${method}(), but its value has. Write total.get().${method}(…)`);
      },
    ]),
  ),
  constructor: Object,
};

/** Declares a mutable local, which lasts to the end of the block that declares it. */
export function variable<T extends ValueType>(type: T, initial: Operand<NoInfer<T>>): Variable<T> {
  const tracer = Tracer.current("variable()");
  const { scope, scopes } = tracer;
  checkChoice(type, VALUE_TYPES, "the type of variable()");
  const cell = tracer.variable(operandOf(tracer, type, initial, "a variable's initial value"));
  const checkOpen = () => Tracer.current("a variable").checkOpen(scope, "a variable");
  const methods: Variable<T> = {
    get() {
      checkOpen();
      return Value.of(tracer, cell.get());
    },
    set(value) {
      checkOpen();
      const range = scopes.slice(scopes.indexOf(scope) + 1).find(({ kind }) => kind === "range");
      if (range !== undefined) {
        const advice = "Its steps have no order: use sum(), maximum() or reduce() for a result, or loop() for an order";
        throw misuse(`${range.name} sets a variable that was declared outside it. ${advice}`);
      }
      cell.set(operandOf(tracer, type, value, "a variable's new value"));
    },
  };
  return Object.setPrototypeOf(methods, VARIABLE_PROTOTYPE);
}

const isTyped = (choice: unknown): choice is Value<ValueType> => choice instanceof Value && !choice.retype;

/** The type that a choice has if nothing asks for another. */
function typeOfChoice(choice: unknown): ValueType {
  if (choice instanceof Value) return choice.type;
  if (typeof choice === "boolean") return "bool";
  if (typeof choice === "bigint") return "int64";
  return Number.isInteger(choice) ? "int32" : "float32";
}

type WholeLiteral<N extends number> = N & (`${N}` extends `${bigint}` ? unknown : never);

/** The whole numbers from 0 up to 256. */
type SmallWhole<Counted extends readonly 0[] = [], Found = never> = Counted["length"] extends 257
  ? Found
  : SmallWhole<[...Counted, 0], Found | Counted["length"]>;

/**
 * `yes` or `no`; both are computed. Two plain numbers give an int32 if both are whole, else a float32. Where that
 * result is stored or meets another value, it takes the type that is needed there.
 */
export function select<Yes extends number, No extends number>(
  condition: Value<"bool">,
  yes: WholeLiteral<Yes>,
  no: WholeLiteral<No>,
): PlainChoice;
/** A type argument does not reach the running program, so two whole numbers still give an int32. Use `constant`. */
export function select<_T extends ValueType>(
  condition: Value<"bool">,
  yes: SmallWhole | -1,
  no: SmallWhole | -1,
): PlainChoice;
export function select<T extends ValueType>(condition: Value<"bool">, yes: Operand<T>, no: Operand<T>): Value<T>;
export function select(condition: unknown, yes: unknown, no: unknown): Value<ValueType> {
  const tracer = Tracer.current("select()");
  const test = conditionOf(tracer, condition, "select()");
  const choose = (type: ValueType) =>
    tracer.select(
      test,
      operandOf(tracer, type, yes, "the first choice of select()"),
      operandOf(tracer, type, no, "the second choice of select()"),
    );
  const typed = [yes, no].find(isTyped);
  if (typed !== undefined) return Value.of(tracer, choose(typed.type));
  const types = [yes, no].map(typeOfChoice);
  if (types[0] === "bool") return Value.of(tracer, choose("bool"));
  const type = types.includes("int64") ? "int64" : types.every((each) => each === "int32") ? "int32" : "float32";
  return Value.of(tracer, choose(type), choose);
}

/** Does `then` at the points where `condition` holds, and `otherwise` at the rest. */
export function when(condition: Value<"bool">, then: () => void, otherwise: () => void = () => {}): void {
  const tracer = Tracer.current("when()");
  const branch = (name: string, body: () => void) => () =>
    tracer.within({ kind: "when", name }, () => runBody(name, body));
  tracer.when(
    conditionOf(tracer, condition, "when()"),
    branch("the first branch of when()", then),
    branch("the second branch of when()", otherwise),
  );
}

/**
 * Counts from `start` up to, not including, `end`. `step` is a whole number other than 0. A negative one counts down,
 * while the index is above `end`.
 */
export function loop(
  start: Index,
  end: Index,
  body: (index: Value<"int32">) => void,
  options?: { step?: number },
): void {
  const tracer = Tracer.current("loop()");
  const first = operandOf(tracer, "int32", start, "the start of loop()");
  const last = operandOf(tracer, "int32", end, "the end of loop()");
  const { step = 1 } = knownOptions(options, ["step"], "loop()", tracer);
  if (typeof step !== "number" || step === 0 || (step | 0) !== step) {
    throw invalid("the step of loop()", "a JavaScript number that is an int32 other than 0", step);
  }
  const scope: Scope = { kind: "loop", name: "the body of loop()" };
  const run = (index: Node) => tracer.within(scope, () => runBody(scope.name, body, Value.of(tracer, index)));
  if (step === 1) tracer.loop(first, last, run);
  else loopInSteps(tracer, first, last, step, run);
}

/** The IR's loops count by one. An index that went by `step` itself could wrap past `end`, and never stop. */
function loopInSteps(out: Tracer, start: Node, end: Node, step: number, run: (index: Node) => void): void {
  if (step === -1) {
    // Flipping the bits reverses the order of all int32 values, which negating does not.
    out.loop(out.unary("not", start), out.unary("not", end), (flipped) => run(out.unary("not", flipped)));
    return;
  }
  const [low, high] = step > 0 ? [start, end] : [end, start];
  const gap = out.bitcast("uint32", out.sub(out.sub(high, low), 1));
  // There may be 2^31 rounds, so they are numbered from -1.
  const laterRounds = out.select(out.compare("lt", low, high), out.bitcast("int32", out.div(gap, Math.abs(step))), -1);
  out.loop(-1, laterRounds, (round) => run(out.add(out.mul(round, step), out.add(start, step))));
}

/** Leaves the innermost loop. */
export function breakIf(condition: Value<"bool">): void {
  const tracer = Tracer.current("breakIf()");
  const { kind, name } = tracer.scopes.findLast((scope) => scope.kind !== "when") as Scope;
  if (kind === "range") {
    throw misuse(`breakIf() would leave ${name}, whose steps have no order. Use loop(), or skip a step with when()`);
  }
  if (kind !== "loop")
    throw misuse("breakIf() is outside every loop(). To skip the rest of a kernel, put it in a when()");
  tracer.breakIf(conditionOf(tracer, condition, "breakIf()"));
}
