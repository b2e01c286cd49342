// The oracle that backends are tested against: one grid point after another, one statement after another.

import { DTYPE_TRAITS, type DType } from "../base/dtype.ts";
import { HalyardError } from "../base/error.ts";
import { FLOAT16 } from "../base/half.ts";
import { PIXEL_LAYOUTS } from "../base/image-format.ts";
import { type Evaluator, evaluatorOf } from "./evaluate.ts";
import type { ImageSlot, IrStatement, KernelProgram } from "./program.ts";
import { isBig, type Scalar } from "./types.ts";
import type { IrBlock } from "./walk.ts";

/** An image in host memory, with rows `rowPitch` bytes apart. */
export interface InterpretedImage {
  readonly bytes: Uint8Array;
  readonly width: number;
  readonly rowPitch: number;
}

/** A launch over host memory. The lists run parallel to the program's slots. */
export interface InterpretedLaunch {
  readonly grid: readonly number[];
  readonly arrays: readonly Uint8Array[];
  readonly scalars: readonly (number | bigint)[];
  readonly images?: readonly InterpretedImage[];
}

interface Elements {
  get(index: number): Scalar;
  set(index: number, value: Scalar): void;
}

/** Holds a value or a variable. */
interface Cell {
  value: number;
}

/** Runs a statement. True means that a `breakIf` is leaving its loop. */
type Step = () => unknown;

function outside(what: string): HalyardError {
  return new HalyardError("OUT_OF_RANGE", `a kernel used ${what}, although the access's guard was true`);
}

function elementsOf(name: string, dtype: DType, bytes: Uint8Array): Elements {
  const { HostArray, bytes: elementBytes } = DTYPE_TRAITS[dtype];
  const length = Math.floor(bytes.length / elementBytes);
  const array: Record<number, Scalar> = length ? new HostArray(bytes.buffer, bytes.byteOffset, length) : [];
  const checked = (index: number) => {
    if (!(index >= 0 && index < length)) throw outside(`element ${index} of the ${length} in ${name}`);
    return index;
  };
  const half = dtype === "float16";
  return {
    get: (index) => (half ? FLOAT16.decode(array[checked(index)] as number) : (array[checked(index)] as Scalar)),
    set(index, value) {
      array[checked(index)] = half ? FLOAT16.encode(value as number) : value;
    },
  };
}

function pixelsOf({ name, format }: ImageSlot, { bytes, width, rowPitch }: InterpretedImage) {
  const { dtype, channels } = PIXEL_LAYOUTS[format];
  const elements = elementsOf(name, dtype, bytes);
  const unorm = dtype === "uint8";
  const start = (y: number, x: number) => {
    if (x < 0 || x >= width) throw outside(`column ${x} of the ${width} in ${name}`);
    return (y * rowPitch) / DTYPE_TRAITS[dtype].bytes + x * channels;
  };
  return {
    get(y: number, x: number, channel: number) {
      const value = elements.get(start(y, x) + channel) as number;
      return unorm ? Math.fround(value / 255) : value;
    },
    set(y: number, x: number, channel: number, value: number) {
      elements.set(start(y, x) + channel, unorm ? Math.round(value * 255) : value);
    },
  };
}

function run(steps: readonly Step[]): boolean {
  for (const step of steps) if (step() === true) return true;
  return false;
}

/** Runs a launch on the host, slowly and plainly. Throws OUT_OF_RANGE if an access with a true guard is outside. */
export function interpret(program: KernelProgram, launch: InterpretedLaunch): void {
  const point = [0, 0, 0];
  const cells = new Map<object, Cell>();
  const cellOf = (holder: object) => {
    if (!cells.has(holder)) cells.set(holder, { value: Number.NaN });
    return cells.get(holder) as Cell;
  };
  const assign = (cell: Cell, compute: () => Scalar | undefined) => () => {
    cell.value = compute() as number;
  };
  const stepsOf = (block: IrBlock): Step[] => block.map(stepOf);

  function stepOf(statement: IrStatement): Step {
    const result = cellOf(statement);
    const operands = statement.operands.map(cellOf);
    const [a = result, b = result, c = result] = operands;
    if ("array" in statement) {
      const { name, dtype, index } = statement.array;
      const { get, set } = elementsOf(name, dtype, launch.arrays[index] as Uint8Array);
      if (statement.op === "store") return () => b.value && set(a.value, c.value);
      const zero = isBig(statement.type) ? 0n : 0;
      if (statement.op === "load") return assign(result, () => (b.value ? get(a.value) : zero));
      return () => {
        result.value = b.value && (get(a.value) as number);
        if (b.value) set(a.value, result.value + c.value);
      };
    }
    if ("image" in statement) {
      const { get, set } = pixelsOf(statement.image, launch.images?.[statement.image.index] as InterpretedImage);
      if ("channel" in statement) return assign(result, () => c.value && get(a.value, b.value, statement.channel));
      return () => {
        if (!c.value) return;
        for (const [channel, cell] of operands.slice(3).entries()) set(a.value, b.value, channel, cell.value);
      };
    }
    if ("variable" in statement) {
      const variable = cellOf(statement.variable);
      return statement.op === "get" ? assign(result, () => variable.value) : assign(variable, () => a.value);
    }
    switch (statement.op) {
      case "constant":
        return assign(result, () => statement.value);
      case "scalar":
        return assign(result, () => launch.scalars[statement.scalar.index]);
      case "gridIndex":
        return assign(result, () => point[statement.axis]);
      case "breakIf":
        return () => a.value !== 0;
      case "when": {
        const body = stepsOf(statement.body);
        const otherwise = stepsOf(statement.otherwise);
        return () => run(a.value ? body : otherwise);
      }
      case "loop": {
        const index = cellOf(statement.index);
        const body = stepsOf(statement.body);
        return () => {
          for (index.value = a.value; index.value < b.value && !run(body); ) index.value++;
        };
      }
      default: {
        const evaluate = evaluatorOf(statement) as Evaluator;
        return () => {
          result.value = evaluate(a.value, b.value, c.value) as number;
        };
      }
    }
  }

  run(stepsOf(program.uniforms));
  const body = stepsOf(program.body);
  const visit = (axis: number): void => {
    const size = launch.grid[axis];
    if (size === undefined) run(body);
    else for (point[axis] = 0; (point[axis] as number) < size; (point[axis] as number)++) visit(axis + 1);
  };
  visit(0);
}
