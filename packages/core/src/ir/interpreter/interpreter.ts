// The oracle that backends are tested against: one grid point after another, one statement after another.

import { HalyardError } from "../../base/error.ts";
import { type Evaluator, evaluatorOf } from "../evaluate.ts";
import type { ExtendedProgram } from "../extended.ts";
import type { IrBlock, Node, Region, Statement, StatementOf } from "../nodes.ts";
import { isBig, type Scalar } from "../types.ts";
import { yieldOf } from "../walk.ts";
import { elementsOf, type InterpretedImage, pixelsOf } from "./memory.ts";
import { type RegionRunner, rangeRunner } from "./ranges.ts";

/** A launch over host memory. The lists run parallel to the program's slots. */
export interface InterpretedLaunch {
  readonly grid: readonly number[];
  readonly arrays: readonly Uint8Array[];
  readonly scalars: readonly (number | bigint)[];
  readonly images?: readonly InterpretedImage[];
}

/** Holds a value or a variable. A bigint passes for a number here, as the operators take both. */
interface Cell {
  value: number;
}

/** Runs a statement. True means that a `breakIf` is leaving its loop. */
type Step = () => unknown;

type Atomic = StatementOf<"atomicAdd" | "atomicMin" | "atomicMax" | "compareExchange">;

const ATOMICS: Record<Atomic["op"], (old: number, operand: number, replacement: number) => number> = {
  atomicAdd: (old, operand) => old + operand,
  atomicMin: (old, operand) => Math.min(old, operand),
  atomicMax: (old, operand) => Math.max(old, operand),
  compareExchange: (old, expected, replacement) => (old === expected ? replacement : old),
};

function run(steps: readonly Step[]): boolean {
  for (const step of steps) if (step() === true) return true;
  return false;
}

function assign(cell: Cell, compute: () => Scalar | undefined): Step {
  return () => {
    cell.value = compute() as number;
  };
}

/** Turns a program's statements into closures over one launch. */
class Interpreter {
  /** The index along each axis of the point that is running. */
  readonly point: number[] = [0, 0, 0];
  readonly #launch: InterpretedLaunch;
  readonly #cells = new Map<object, Cell>();

  constructor(launch: InterpretedLaunch) {
    this.#launch = launch;
  }

  stepsOf(block: IrBlock): Step[] {
    return block.map((statement) => this.#stepOf(statement));
  }

  #cellOf(holder: object): Cell {
    if (!this.#cells.has(holder)) this.#cells.set(holder, { value: Number.NaN });
    return this.#cells.get(holder) as Cell;
  }

  #setAll(values: readonly Node[], scalars: readonly Scalar[]): void {
    for (const [position, value] of values.entries()) this.#cellOf(value).value = scalars[position] as number;
  }

  #runnerOf(region: Region): RegionRunner {
    const steps = this.stepsOf(region.body);
    const yielded = yieldOf(region).map((value) => this.#cellOf(value));
    return (...args) => {
      this.#setAll(region.parameters, args);
      run(steps);
      return yielded.map(({ value }) => value);
    };
  }

  #stepOf(statement: Statement): Step {
    const result = this.#cellOf(statement);
    const operands = statement.operands.map((operand) => this.#cellOf(operand));
    const [a = result, b = result, c = result, d = result] = operands;
    const { arrays, images = [], scalars } = this.#launch;
    const elements = ({ array: { name, dtype, index } }: Extract<Statement, { array: unknown }>) =>
      elementsOf(name, dtype, arrays[index] as Uint8Array);
    const pixels = ({ image }: Extract<Statement, { image: unknown }>) =>
      pixelsOf(image, images[image.index] as InterpretedImage);

    switch (statement.op) {
      case "constant":
        return assign(result, () => statement.value);
      case "scalar":
        return assign(result, () => scalars[statement.scalar.index]);
      case "gridIndex":
        return assign(result, () => this.point[statement.axis]);
      case "load": {
        const [{ get }, zero] = [elements(statement), isBig(statement.type) ? 0n : 0];
        return assign(result, () => (b.value ? get(a.value) : zero));
      }
      case "store": {
        const { set } = elements(statement);
        return () => b.value && set(a.value, c.value);
      }
      case "atomicAdd":
      case "atomicMin":
      case "atomicMax":
      case "compareExchange": {
        const [{ get, set }, update] = [elements(statement), ATOMICS[statement.op]];
        return () => {
          result.value = b.value && (get(a.value) as number);
          if (b.value) set(a.value, update(result.value, c.value, d.value));
        };
      }
      case "loadPacked": {
        const [{ get }, bits] = [elements(statement), 32 / statement.count];
        const field = (position: number) =>
          ((get(a.value + position) as number) & (2 ** bits - 1)) << (bits * position);
        const positions = [0, 1, 2, 3].slice(0, statement.count);
        return assign(result, () => b.value && positions.reduce((word, position) => word | field(position), 0));
      }
      case "loadChannel": {
        const { get } = pixels(statement);
        return assign(result, () => c.value && get(a.value, b.value, statement.channel));
      }
      case "storePixel": {
        const { set } = pixels(statement);
        return () => {
          if (!c.value) return;
          for (const [channel, cell] of operands.slice(3).entries()) set(a.value, b.value, channel, cell.value);
        };
      }
      case "declare":
      case "set":
        return assign(this.#cellOf(statement.variable), () => a.value);
      case "get": {
        const variable = this.#cellOf(statement.variable);
        return assign(result, () => variable.value);
      }
      case "breakIf":
        return () => a.value !== 0;
      case "when": {
        const [body, otherwise] = [this.stepsOf(statement.body), this.stepsOf(statement.otherwise)];
        return () => run(a.value ? body : otherwise);
      }
      case "loop": {
        const [index, body] = [this.#cellOf(statement.index), this.stepsOf(statement.body)];
        return () => {
          for (index.value = a.value; index.value < b.value && !run(body); ) index.value++;
        };
      }
      case "range": {
        const [step, second] = statement.regions.map((region) => this.#runnerOf(region)) as [
          RegionRunner,
          RegionRunner,
        ];
        const runRange = rangeRunner(statement, step, second);
        return () => this.#setAll(statement.results, runRange(...operands.map(({ value }) => value)));
      }
      case "yield":
        return () => {};
      case "localIndex":
      case "threadIndex":
      case "subgroupSize":
      case "shuffle":
      case "barrier":
      case "loadWords":
      case "storeWords":
      case "loopIndex":
      case "bound":
      case "reserve":
      case "size":
      case "offset":
      case "inside":
        throw new HalyardError("UNSUPPORTED", `the interpreter runs one point at a time, and has no ${statement.op}`);
      default: {
        // What is left is arithmetic, and `evaluatorOf` refuses an operation that it does not know.
        const evaluate = evaluatorOf(statement) as Evaluator;
        return () => {
          result.value = evaluate(a.value, b.value, c.value) as number;
        };
      }
    }
  }
}

/** Runs a launch on the host, slowly and plainly. Throws OUT_OF_RANGE if an access with a true guard is outside. */
export function interpret(program: ExtendedProgram, launch: InterpretedLaunch): void {
  const interpreter = new Interpreter(launch);
  const { point } = interpreter;
  run(interpreter.stepsOf(program.uniforms));
  const body = interpreter.stepsOf(program.body);
  const visit = (axis: number): void => {
    const size = launch.grid[axis];
    if (size === undefined) run(body);
    else for (point[axis] = 0; (point[axis] as number) < size; (point[axis] as number)++) visit(axis + 1);
  };
  visit(0);
}
