// Prints one function of the vector IR. Dead nodes are dropped, one that is used once goes into its user's expression,
// and the rest are named: "v" for a vector, "n" for a single value, and "var" for what changes.

import { at, findUsages, type Node, type NodeType, type Scope, type VectorFunction } from "@halyard/vectoriser";
import type { ArgumentLayout } from "../arguments.ts";
import type { Library } from "../library/library.ts";
import { printArgument } from "./argument-nodes.ts";
import { type Expression, grouped, integer, reinterpret, vectorConstant } from "./expressions.ts";
import { type Form, formOrName } from "./operators.ts";

/** Deeper expressions are hard to read. */
const MAX_NESTING = 3;
/** These are written out at each use. An element's address is valid only there. */
const ALWAYS_NESTED = new Set(["i32.const", "v.const", "element", "table"]);

/** What the functions of a module share. */
export interface Surroundings {
  readonly layout: ArgumentLayout;
  readonly library: Library;
  /** By each function's index. */
  readonly names: readonly string[];
  readonly functions: readonly VectorFunction[];
}

function typeOf(type: NodeType | undefined): string {
  if (type === "i64") return "const struct arguments *";
  return type === undefined ? "void" : type === "vector" ? "u32v" : "u32";
}

const declare = (type: string, name: string) => (type.endsWith("*") ? type + name : `${type} ${name}`);

function callOf(name: string, takes: readonly string[], gives: string): Form {
  return { takes, gives, print: (operands) => ({ text: `${name}(${operands.map(({ text }) => text).join(", ")})` }) };
}

/** The locals that are given floats, with their type. Held as integers, they would need a cast at each use. */
function findFloatLocals(scope: Scope, formOf: (node: Node) => Form | undefined, found = new Map<number, string>()) {
  for (const { opcode, immediates, operands, bodies = [] } of scope.nodes) {
    for (const body of bodies) findFloatLocals(body, formOf, found);
    const gives = opcode === "set" ? formOf(at(operands, 0))?.gives : undefined;
    if (gives?.startsWith("f")) found.set(at(immediates, 0), gives);
  }
  return found;
}

class FunctionPrinter {
  readonly lines: string[] = [];
  readonly locals: Expression[];
  readonly #function: VectorFunction;
  readonly #surroundings: Surroundings;
  readonly #usages: ReturnType<typeof findUsages>;
  readonly #floatLocals: ReadonlyMap<number, string>;
  readonly #named = new Map<Node, Expression>();
  /** The blocks around the statement being printed, each with a label once a `goto` needs one. */
  readonly #blocks: { readonly scope: Scope; label?: string }[] = [];
  #nameCount = 0;

  constructor(vectorFunction: VectorFunction, surroundings: Surroundings) {
    const { body, parameters } = vectorFunction;
    this.#function = vectorFunction;
    this.#surroundings = surroundings;
    this.#usages = findUsages(vectorFunction, MAX_NESTING + 1);
    this.#floatLocals = findFloatLocals(body, (node) => this.#formOf(node));
    this.locals = parameters.map((type, index) => ({
      text: type === "i64" ? "args" : `p${index}`,
      type: typeOf(type),
    }));
  }

  printScope({ nodes }: Scope, indent: string): void {
    for (const node of nodes) {
      if (node.kind === "effect" || (this.#usages[node.id] && !ALWAYS_NESTED.has(node.opcode))) {
        this.#printStatement(node, indent);
      }
    }
  }

  #printStatement(node: Node, indent: string): void {
    const { opcode, immediates, operands, bodies = [] } = node;
    const line = (text: string) => void this.lines.push(indent + text);
    const operand = (type: string) => this.#use(at(operands, 0), type).text;
    switch (opcode) {
      case "block": {
        const block: { scope: Scope; label?: string } = { scope: at(bodies, 0) };
        this.#blocks.push(block);
        this.printScope(block.scope, indent);
        this.#blocks.pop();
        if (block.label) line(`${block.label}:;`);
        break;
      }
      case "loop":
        line("for (;;) {");
        this.printScope(at(bodies, 0), `${indent}  `);
        line("}");
        break;
      case "if":
        line(`if (${operand("any")}) {`);
        for (const [side, body] of bodies.entries()) {
          if (side > 0 && body.nodes.some(({ kind }) => kind === "effect")) line("} else {");
          this.printScope(body, `${indent}  `);
        }
        line("}");
        break;
      // Its loop repeats by itself.
      case "branch":
        break;
      case "branch_if":
        line(`if (${operand("any")}) ${this.#leave(node.target as Scope)};`);
        break;
      case "return":
        line(`return ${operand(typeOf(this.#function.results[0]))};`);
        break;
      case "set": {
        const index = at(immediates, 0);
        const isNew = this.locals[index] === undefined;
        const type = this.#floatLocals.get(index) ?? typeOf(this.#function.locals[index]);
        const local = this.locals[index] ?? { text: `var${index}`, type };
        this.locals[index] = local;
        line(`${isNew ? declare(type, local.text) : local.text} = ${operand(type)};`);
        break;
      }
      default:
        this.#printValue(node, line);
    }
  }

  #printValue(node: Node, line: (text: string) => void): void {
    const usage = this.#usages[node.id];
    const isParameter = node.opcode === "get" && at(node.immediates, 0) < this.#function.parameters.length;
    const argument = printArgument(node, this.#surroundings.layout);
    if (isParameter) this.#named.set(node, this.#compute(node));
    else if (usage === undefined) line(`${this.#compute(node).text};`);
    else if (argument || usage.nesting === 0) {
      const { text, type } = argument ?? this.#compute(node);
      const name = argument?.name ?? `${node.type === "vector" ? "v" : "n"}${++this.#nameCount}`;
      this.#named.set(node, { text: name, type });
      line(`${declare(type, name)} = ${text};`);
    }
  }

  /** Each block holds one loop, so `break` leaves the innermost. */
  #leave(target: Scope): string {
    const block = this.#blocks.findLast(({ scope }) => scope === target) as { label?: string };
    if (block === this.#blocks.at(-1)) return "break";
    block.label ??= `done${++this.#nameCount}`;
    return `goto ${block.label}`;
  }

  #use(node: Node, type: string): Expression {
    if (node.constant !== undefined) return integer(node.constant, type);
    if (node.opcode === "v.const") return vectorConstant(node.immediates, type);
    return reinterpret(this.#named.get(node) ?? this.#compute(node), type);
  }

  #compute(node: Node): Expression {
    const { opcode, immediates, operands } = node;
    if (opcode === "get") return at(this.locals, at(immediates, 0));
    if (opcode === "v.shuffle") return this.#shuffle(node);
    const { takes, gives, print } = this.#formOf(node) as Form;
    const used = operands.map((operand, position) => this.#use(operand, takes[position] ?? "any"));
    if (opcode !== "call_if") return { ...print(used, node), type: gives };
    const [usual, operand, condition] = used as [Expression, Expression, Expression];
    const text = `${grouped(condition)} ? ${print([usual, operand], node).text} : ${grouped(usual)}`;
    return { text, type: gives, isCompound: true };
  }

  #shuffle({ operands, immediates }: Node): Expression {
    const type = this.#named.get(at(operands, 0))?.type === "f32v" ? "f32v" : "u32v";
    const sources = operands.map((operand) => this.#use(operand, type).text);
    return { text: `shuffle(${[...sources, ...immediates].join(", ")})`, type };
  }

  #formOf({ opcode, immediates }: Node): Form | undefined {
    const { library, functions, names } = this.#surroundings;
    if (opcode === "call" || opcode === "call_if") {
      const { parameters, results } = at(functions, at(immediates, 0));
      return callOf(at(names, at(immediates, 0)), parameters.map(typeOf), typeOf(results[0]));
    }
    const form = formOrName(opcode);
    if (typeof form !== "string") return form;
    const signature = library.signatureOf(form);
    return signature && callOf(form, signature.takes, signature.gives);
  }
}

/** The function's definition, from its result type on. */
export function printFunction(index: number, surroundings: Surroundings): string {
  const vectorFunction = at(surroundings.functions, index);
  const printer = new FunctionPrinter(vectorFunction, surroundings);
  const parameters = printer.locals.map(({ type, text }) => declare(type, text)).join(", ");
  printer.printScope(vectorFunction.body, "  ");
  const head = `${typeOf(vectorFunction.results[0])} ${surroundings.names[index]}(${parameters}) {`;
  return [head, ...printer.lines, "}"].join("\n");
}
