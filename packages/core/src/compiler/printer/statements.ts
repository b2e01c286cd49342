import { HalyardError, unreachable } from "../../base/error.ts";
import type { IrBlock, Node, Program, Statement, StatementOf } from "../../ir/nodes.ts";
import { OPERATIONS } from "../../ir/operations.ts";
import type { IrVariable } from "../../ir/program.ts";
import { isValue } from "../../ir/walk.ts";
import {
  printAtomic,
  printLoad,
  printLoadChannel,
  printLoadPacked,
  printStore,
  printStorePixel,
  reusesArrays,
} from "./accesses.ts";
import { findUses, type Uses } from "./inlining.ts";
import { gridIndexName, slotName } from "./names.ts";
import { lacking, printExtended, printOperation } from "./operations.ts";
import type { SourceWriter } from "./source-writer.ts";
import { infix } from "./syntax.ts";

/** A longer expression gets a name. This also bounds how deeply expressions nest, which compilers limit. */
const MAX_INLINE_LENGTH = 72;

type Leaf = StatementOf<"constant" | "scalar" | "gridIndex" | "loopIndex" | "bound">;
type Atomic = StatementOf<"atomicAdd" | "atomicMin" | "atomicMax" | "compareExchange">;
type Computed = Exclude<Node, Leaf | Atomic>;

/** Writes blocks of statements, folding each value that is used once into the expression that uses it. */
export class StatementPrinter {
  readonly #writer: SourceWriter;
  readonly #uses: Uses;
  /** A name, or an expression that waits for its one use. */
  readonly #texts = new Map<Node | IrVariable, string>();
  /** The waiting expressions that read memory or a variable, and so must not move past a write. */
  readonly #waitingReads = new Set<Node>();
  readonly #barriersOrderArrays: boolean;

  constructor(writer: SourceWriter, program: Program) {
    this.#writer = writer;
    this.#uses = findUses(program);
    this.#barriersOrderArrays = reusesArrays(program);
  }

  printBlock(block: IrBlock): void {
    for (const statement of block) this.#print(statement);
    this.#waitingReads.clear();
  }

  #print(statement: Statement): void {
    const writer = this.#writer;
    switch (statement.op) {
      case "constant":
      case "scalar":
      case "gridIndex":
      case "loopIndex":
      case "bound":
        break;
      case "store": {
        const [index = "", guard = "", value = ""] = this.#operandsOfWrite(statement);
        this.#writeIf(guard, printStore(statement.array, index, value, writer));
        break;
      }
      case "atomicAdd":
      case "atomicMin":
      case "atomicMax":
      case "compareExchange": {
        const [index = "", guard = "", ...values] = this.#operandsOfWrite(statement);
        const atomic = printAtomic(statement.op, statement.array, index, values, writer);
        const isUsed = this.#uses.has(statement);
        const target = isUsed ? `${this.#declareMutable(statement, writer.literal(statement.type, 0))} = ` : "";
        this.#writeIf(guard, `${target}${atomic};`);
        break;
      }
      case "storePixel": {
        const [y = "", x = "", guard = "", ...channels] = this.#operandsOfWrite(statement);
        this.#writeIf(guard, printStorePixel(statement.image, x, y, channels, writer));
        break;
      }
      case "loadWords": {
        const names = statement.results.map(() => writer.freshName("v"));
        const [index = ""] = this.#operands(statement);
        for (const [position, result] of statement.results.entries())
          this.#texts.set(result, names[position] as string);
        writer.write(writer.dialect.loadWords?.(statement.array, index, names, writer) ?? lacking("loadWords"));
        break;
      }
      case "storeWords": {
        const [index = "", ...words] = this.#operandsOfWrite(statement);
        writer.write(writer.dialect.storeWords?.(statement.array, index, words, writer) ?? lacking("storeWords"));
        break;
      }
      case "barrier":
        this.#operandsOfWrite(statement);
        writer.write(writer.dialect.barrier?.(this.#barriersOrderArrays) ?? lacking("barrier"));
        break;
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
      case "range":
      case "yield":
      case "reserve":
        throw notLowered(statement);
      default:
        if (OPERATIONS[statement.op] === undefined) unreachable(statement as never);
        if (this.#uses.has(statement)) this.#define(statement);
    }
  }

  #define(value: Computed): void {
    const { effect } = OPERATIONS[value.op];
    const reads = effect === "reads" || value.operands.some((operand: Node) => this.#waitingReads.has(operand));
    const text = this.#expression(value);
    // Inside another expression, a shuffle might be evaluated by only some of its subgroup.
    const inlines = effect !== "communicates" && this.#uses.get(value) === "inline" && text.length <= MAX_INLINE_LENGTH;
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
        return guarded(second, printLoad(value, first, writer));
      case "loadPacked":
        return guarded(second, printLoadPacked(value, first, writer));
      case "loadChannel":
        return guarded(third, printLoadChannel(value, second, first, writer));
      case "select":
        return writer.select(first, second, third);
      case "bitcast":
        return writer.bitcast(first, value.operands[0].type, value.type);
      case "countOneBits":
      case "countLeadingZeros":
      case "mulHigh":
      case "multiplyAdd":
      case "decodeFloat16":
      case "encodeFloat16":
      case "dot":
      case "localIndex":
      case "threadIndex":
      case "subgroupSize":
      case "shuffle":
        return printExtended(value, operands, writer);
      case "size":
      case "offset":
      case "inside":
      case "rsqrt":
      case "exp2":
      case "log2":
      case "log1p":
      case "expm1":
      case "erf":
      case "tan":
      case "asin":
      case "acos":
      case "atan2":
        throw notLowered(value);
      default:
        return printOperation(value, operands, writer);
    }
  }

  /**
   * A compiler works out an operation on literals itself, and WGSL's refuses one that overflows, as it does a negative
   * subscript behind a false guard. A name hides the constant from it.
   */
  #operands(statement: Statement): string[] {
    const operands: readonly Node[] = statement.operands;
    const [first] = operands;
    const texts = operands.map((operand) => this.#take(operand));
    if (first?.op !== "constant") return texts;
    const isFolded = isValue(statement) && operands.every(({ op }) => op === "constant");
    const hides = "array" in statement ? first.value < 0 : isFolded;
    return texts.map((text, position) => (hides && position === 0 ? this.#writer.local(first.type, text) : text));
  }

  /** For a statement that may change memory or a variable: the reads that it does not use itself happen first. */
  #operandsOfWrite(statement: Statement): string[] {
    const operands = this.#operands(statement);
    for (const read of this.#waitingReads) this.#texts.set(read, this.#writer.local(read.type, this.#textOf(read)));
    this.#waitingReads.clear();
    return operands;
  }

  #take(value: Node): string {
    this.#waitingReads.delete(value);
    if (value.op === "constant") return this.#writer.literal(value.type, value.value);
    if (value.op === "scalar") return slotName(value.scalar);
    return value.op === "gridIndex" ? gridIndexName(value.axis) : this.#textOf(value);
  }

  #textOf(named: Node | IrVariable): string {
    const text = this.#texts.get(named);
    if (text !== undefined) return text;
    throw new HalyardError("INVALID_ARGUMENT", `the program uses a ${named.type} before the statement that defines it`);
  }

  #declareMutable(variable: Node | IrVariable, initial: string): string {
    const name = this.#writer.freshName("m");
    this.#texts.set(variable, name);
    this.#writer.write(`${this.#writer.declare(name, variable.type, true)} = ${initial};`);
    return name;
  }

  #writeIf(guard: string, statements: string): void {
    this.#writer.write(guard === "true" ? statements : `if (${guard}) {\n${statements}\n}`);
  }
}

function notLowered({ op }: Statement): HalyardError {
  return new HalyardError("INVALID_ARGUMENT", `the program has a ${op}, which only the interpreter takes`);
}
