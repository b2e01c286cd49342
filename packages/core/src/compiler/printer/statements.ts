import { HalyardError } from "../../base/error.ts";
import type { ImageSlot, IrStatement, IrValue, IrVariable } from "../../ir/program.ts";
import { isValue } from "../../ir/walk.ts";
import type { Uses } from "./inlining.ts";
import { gridIndexName, slotName } from "./names.ts";
import { printOperation } from "./operations.ts";
import type { SourceWriter } from "./source-writer.ts";
import { infix } from "./syntax.ts";

/** A longer expression gets a name. This also bounds how deeply expressions nest, which compilers limit. */
const MAX_INLINE_LENGTH = 72;

type Leaf = Extract<IrValue, { op: "constant" | "scalar" | "gridIndex" | "loopIndex" }>;
type Computed = Exclude<IrValue, Leaf | { op: "atomicAdd" }>;

/** Writes blocks of statements, folding each value that is used once into the expression that uses it. */
export class StatementPrinter {
  readonly #writer: SourceWriter;
  readonly #uses: Uses;
  /** A name, or an expression that waits for its one use. */
  readonly #texts = new Map<IrValue | IrVariable, string>();
  /** The waiting expressions that read memory or a variable, and so must not move past a write. */
  readonly #waitingReads = new Set<IrValue>();

  constructor(writer: SourceWriter, uses: Uses) {
    this.#writer = writer;
    this.#uses = uses;
  }

  printBlock(block: readonly IrStatement[]): void {
    for (const statement of block) this.#print(statement);
    this.#waitingReads.clear();
  }

  #print(statement: IrStatement): void {
    const writer = this.#writer;
    switch (statement.op) {
      case "constant":
      case "scalar":
      case "gridIndex":
      case "loopIndex":
        break;
      case "store": {
        const [index = "", guard = "", value = ""] = this.#operandsOfWrite(statement);
        const { array } = statement;
        const store = writer.dialect.store?.(array, index, value, writer);
        this.#writeIf(guard, store ?? `${slotName(array)}[${index}] = ${value};`);
        break;
      }
      case "atomicAdd": {
        const [index = "", guard = "", value = ""] = this.#operandsOfWrite(statement);
        const atomic = writer.dialect.atomicAdd(statement.array, index, value, writer);
        const isUsed = this.#uses.has(statement);
        const target = isUsed ? `${this.#declareMutable(statement, writer.literal(statement.type, 0))} = ` : "";
        this.#writeIf(guard, `${target}${atomic};`);
        break;
      }
      case "storePixel": {
        const [y = "", x = "", guard = "", ...channels] = this.#operandsOfWrite(statement);
        while (channels.length < 4) channels.push(writer.literal("float32", 0));
        const store = writer.dialect.storePixel?.(statement.image, x, y, channels, writer);
        this.#writeIf(guard, store ?? refuseImage(statement.image, "storePixel"));
        break;
      }
      case "declare":
        this.#declareMutable(statement.variable, this.#take(statement.operands[0]));
        break;
      case "set": {
        const [value] = this.#operandsOfWrite(statement);
        writer.write(`${this.#textOf(statement.variable)} = ${value};`);
        break;
      }
      case "when": {
        const [condition] = this.#operandsOfWrite(statement);
        writer.write(`if (${condition}) {`);
        this.printBlock(statement.body);
        if (statement.otherwise.length > 0) writer.write("} else {");
        this.printBlock(statement.otherwise);
        writer.write("}");
        break;
      }
      case "loop": {
        const [start, end = ""] = this.#operandsOfWrite(statement);
        // The test runs on every turn, and the body may change what `end` was made from.
        const isFixed = /^\w+$/.test(end) && statement.operands[1].op !== "get";
        const limit = isFixed ? end : writer.local("int32", end);
        const index = writer.freshName("j");
        this.#texts.set(statement.index, index);
        writer.write(
          `for (${writer.declare(index, "int32", true)} = ${start}; ${infix(index, "<", limit)}; ${index}++) {`,
        );
        this.printBlock(statement.body);
        writer.write("}");
        break;
      }
      case "breakIf":
        writer.write(`if (${this.#take(statement.operands[0])}) { break; }`);
        break;
      default:
        if (this.#uses.has(statement)) this.#define(statement);
    }
  }

  #define(value: Computed): void {
    const reads =
      value.op === "get" ||
      value.op === "load" ||
      value.operands.some((operand: IrValue) => this.#waitingReads.has(operand));
    const text = this.#expression(value);
    const inlines = this.#uses.get(value) === "inline" && text.length <= MAX_INLINE_LENGTH;
    this.#texts.set(value, inlines ? text : this.#writer.local(value.type, text));
    if (inlines && reads) this.#waitingReads.add(value);
  }

  #expression(value: Computed): string {
    const writer = this.#writer;
    const operands = this.#operands(value);
    const [first = "", second = "", third = ""] = operands;
    const guarded = (guard: string, loaded: string) =>
      guard === "true" ? loaded : writer.select(guard, loaded, writer.literal(value.type, 0));
    switch (value.op) {
      case "get":
        return this.#textOf(value.variable);
      case "load":
        return guarded(second, writer.dialect.load?.(value.array, first, writer) ?? subscript(value, first, writer));
      case "loadChannel": {
        const pixel = writer.dialect.loadPixel?.(value.image, second, first, writer);
        return guarded(third, `${pixel ?? refuseImage(value.image, "loadPixel")}.${"xyzw"[value.channel]}`);
      }
      case "select":
        return writer.select(first, second, third);
      case "bitcast":
        return writer.bitcast(first, value.operands[0].type, value.type);
      default:
        return printOperation(value, operands, writer);
    }
  }

  /**
   * A compiler works out an operation on literals itself, and WGSL's refuses one that overflows, as it does a negative
   * subscript behind a false guard. A name hides the constant from it.
   */
  #operands(statement: IrStatement): string[] {
    const operands: readonly IrValue[] = statement.operands;
    const [first] = operands;
    const texts = operands.map((operand) => this.#take(operand));
    if (first?.op !== "constant") return texts;
    const isFolded = isValue(statement) && operands.every(({ op }) => op === "constant");
    const hides = "array" in statement ? first.value < 0 : isFolded;
    return texts.map((text, position) => (hides && position === 0 ? this.#writer.local(first.type, text) : text));
  }

  /** For a statement that may change memory or a variable: the reads that it does not use itself happen first. */
  #operandsOfWrite(statement: IrStatement): string[] {
    const operands = this.#operands(statement);
    for (const read of this.#waitingReads) this.#texts.set(read, this.#writer.local(read.type, this.#textOf(read)));
    this.#waitingReads.clear();
    return operands;
  }

  #take(value: IrValue): string {
    this.#waitingReads.delete(value);
    if (value.op === "constant") return this.#writer.literal(value.type, value.value);
    if (value.op === "scalar") return slotName(value.scalar);
    return value.op === "gridIndex" ? gridIndexName(value.axis) : this.#textOf(value);
  }

  #textOf(named: IrValue | IrVariable): string {
    const text = this.#texts.get(named);
    if (text !== undefined) return text;
    throw new HalyardError("INVALID_ARGUMENT", `the program uses a ${named.type} before the statement that defines it`);
  }

  #declareMutable(variable: IrValue | IrVariable, initial: string): string {
    const name = this.#writer.freshName("m");
    this.#texts.set(variable, name);
    this.#writer.write(`${this.#writer.declare(name, variable.type, true)} = ${initial};`);
    return name;
  }

  #writeIf(guard: string, statements: string): void {
    this.#writer.write(guard === "true" ? statements : `if (${guard}) {\n${statements}\n}`);
  }
}

/** Narrow elements are widened at once, since overloaded functions would take them for their own type. */
function subscript({ array, type }: Extract<IrValue, { op: "load" }>, index: string, writer: SourceWriter): string {
  const element = `${slotName(array)}[${index}]`;
  return array.dtype === type ? element : writer.convert(element, type);
}

function refuseImage(image: ImageSlot, method: string): never {
  throw new HalyardError("UNSUPPORTED", `the kernel uses the image "${image.name}", but the dialect has no ${method}`);
}
