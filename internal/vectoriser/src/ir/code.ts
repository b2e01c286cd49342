// Builds one function. Equal computations are shared and each leaves every loop that it does not depend on, so callers
// ask for whatever they need where they need it. A machine drops what nothing uses when it encodes the function.

import { at, times } from "../lists.ts";
import type { Machine } from "../machine.ts";
import { finish, type Phases, withoutPause } from "../phases.ts";
import type { Local, Node, NodeType, Scope, VectorFunction } from "./graph.ts";
import { type Opcode, resultOf, type StructuralOpcode } from "./opcodes.ts";

/** A node, or a number that stands for an i32 constant. */
export type Operand = Node | number;

/** Builds a function's body from its parameters, and gives its result if it has one. */
export type FunctionBody<Own extends string = never> = (code: Code<Own>, ...parameters: Node[]) => Node | undefined;

/** As `FunctionBody`, for a body that may take long to build. */
export type PhasedBody<Own extends string = never> = (
  code: Code<Own>,
  ...parameters: Node[]
) => Phases<Node | undefined>;

/** The functions of one module. A function comes after those that it calls. */
export class ModuleBuilder<Own extends string = never> {
  readonly machine: Machine<Own>;
  readonly functions: VectorFunction[] = [];
  readonly #indices = new Map<unknown, number>();
  readonly #results = new Map<string, NodeType | undefined>();

  constructor(machine: Machine<Own>) {
    this.machine = machine;
  }

  /** The index of the function that `key` names, which is built the first time. */
  define(parameters: readonly NodeType[], body: FunctionBody<Own>, key: unknown = body): number {
    let index = this.#indices.get(key);
    if (index === undefined) {
      const code = new Code(this);
      index = this.#add(
        typeof key === "string" ? key : body.name,
        code,
        parameters,
        body(code, ...code.begin(parameters)),
      );
      this.#indices.set(key, index);
    }
    return index;
  }

  /** Builds a new function, and gives its index. */
  *defineInPhases(parameters: readonly NodeType[], body: PhasedBody<Own>, name: string): Phases<number> {
    const code = new Code(this);
    return this.#add(name, code, parameters, yield* body(code, ...code.begin(parameters)));
  }

  #add(name: string, code: Code<Own>, parameters: readonly NodeType[], result: Node | undefined): number {
    return this.functions.push({ name, ...code.end(parameters, result) }) - 1;
  }

  resultOf(opcode: Opcode | Own): NodeType | undefined {
    if (!this.#results.has(opcode)) this.#results.set(opcode, resultOf(opcode) ?? this.machine.resultOf(opcode as Own));
    return this.#results.get(opcode);
  }
}

type Instruction = Pick<Node, "opcode" | "type" | "immediates">;
type Details = Pick<Node, "constant" | "bodies" | "target">;

const NONE: readonly number[] = [];
/** A function with more nodes than this calls long sequences instead of inlining them, to keep compile times short. */
const MAX_INLINING_NODES = 10_000;

function structural(opcode: StructuralOpcode, type?: NodeType, immediates = NONE): Instruction {
  return { opcode, type, immediates };
}

/** `Own` names the machine's own instructions. */
export class Code<Own extends string = never> {
  readonly machine: Machine<Own>;
  readonly lanes: number;
  readonly #module: ModuleBuilder<Own>;
  readonly #locals: NodeType[] = [];
  readonly #scopes: Scope[] = [{ nodes: [], loopDepth: 0, open: true }];
  readonly #shared = new Map<string | number, Node>();
  /** What locals are known to hold, since the innermost scope last changed. */
  readonly #held = new Map<Local, Node>();
  #nodeCount = 0;

  constructor(module: ModuleBuilder<Own>) {
    this.#module = module;
    this.machine = module.machine;
    this.lanes = module.machine.lanes;
  }

  /** Gives the parameters' values. */
  begin(parameters: readonly NodeType[]): Node[] {
    return parameters.map((type) => this.get(this.#local(type)));
  }

  end(parameters: readonly NodeType[], result: Node | undefined): Omit<VectorFunction, "name"> {
    if (result) this.#add("effect", structural("return"), [result]);
    return {
      parameters,
      results: result?.type ? [result.type] : [],
      locals: this.#locals,
      body: this.#outermost,
      nodeCount: this.#nodeCount,
    };
  }

  /** An instruction that has no effect and cannot trap. */
  op(opcode: Opcode | Own, ...operands: Operand[]): Node {
    return this.#share("pure", this.#instruction(opcode, NONE), operands);
  }

  /** The same, with immediates. */
  opWith(opcode: Opcode | Own, immediates: readonly number[], ...operands: Operand[]): Node {
    return this.#share("pure", this.#instruction(opcode, immediates), operands);
  }

  i32(value: Operand): Node {
    if (typeof value !== "number") return value;
    const constant = value | 0;
    let node = this.#shared.get(constant);
    if (!node) {
      node = this.#add("literal", structural("i32.const", "i32"), [], { constant }, this.#outermost);
      this.#shared.set(constant, node);
    }
    return node;
  }

  /** The vector with these bytes, repeated to fill it. */
  constant({ buffer }: ArrayBufferView): Node {
    const given = new Int32Array(buffer);
    const words = times(this.lanes, (lane) => given[lane % given.length] as number);
    return this.#share("pure", structural("v.const", "vector", words), [], this.#outermost);
  }

  /** Picks equal parts, as many as there are `picks`, from the parts of `first` followed by those of `second`. */
  shuffle(picks: readonly number[], first: Node, second = first): Node {
    const width = this.lanes / picks.length;
    const lanes = times(this.lanes, (lane) => at(picks, Math.floor(lane / width)) * width + (lane % width));
    return this.#share("pure", structural("v.shuffle", "vector", lanes), [first, second]);
  }

  /** Reads memory here and now. With `constant`, which says that nothing writes it, an earlier read may serve. */
  read(opcode: Own, immediates: readonly number[], operands: readonly Node[], constant: boolean): Node {
    const instruction = this.#instruction(opcode, immediates);
    return constant ? this.#share("read", instruction, operands) : this.#add("read", instruction, operands);
  }

  /** An instruction that changes memory. */
  write(opcode: Own, immediates: readonly number[], operands: readonly Node[]): Node {
    return this.#add("effect", this.#instruction(opcode, immediates), operands);
  }

  /** Calls the module's function of that index, which has effects. */
  call(index: number, ...operands: Node[]): Node {
    return this.#add("effect", structural("call", at(this.#module.functions, index).results[0], [index]), operands);
  }

  /** Calls a pure function. */
  apply(body: FunctionBody<Own>, ...operands: Node[]): Node {
    return this.#share("pure", this.#callOf("call", body, operands), operands);
  }

  /** `condition ? body(usual, operand) : usual`, on vectors, as one pure value. */
  applyIf(condition: Node, body: FunctionBody<Own>, usual: Node, operand: Node): Node {
    return this.#share("pure", this.#callOf("call_if", body, [usual, operand]), [usual, operand, condition]);
  }

  /** Whether this function is so long that it should call what it would otherwise inline. */
  get isLong(): boolean {
    return this.#nodeCount > MAX_INLINING_NODES;
  }

  /** What the pure `body` gives: inlined, or in a long function called. Bodies of one `name` must be the same. */
  expand(name: string, body: (code: Code<Own>, ...operands: Node[]) => Node, ...operands: Node[]): Node {
    if (!this.isLong) return body(this, ...operands);
    return this.#share("pure", this.#callOf("call", body, operands, name), operands);
  }

  /** A new local that holds `initial`. */
  variable(initial: Node): Local {
    const local = this.#local(initial.type as NodeType);
    this.set(local, initial);
    return local;
  }

  get(local: Local): Node {
    const node = this.#held.get(local) ?? this.#add("read", structural("get", local.type, [local.index]), []);
    this.#held.set(local, node);
    return node;
  }

  set(local: Local, value: Node): void {
    this.#add("effect", structural("set", undefined, [local.index]), [value]);
    this.#held.set(local, value);
  }

  /** Runs `body` again and again, until it branches to `exit`. */
  loop(body: (exit: Scope) => void): void {
    finish(this.loopInPhases((exit) => withoutPause(() => body(exit))));
  }

  *loopInPhases(body: (exit: Scope) => Phases): Phases {
    const repeat = (again: Scope) => this.#add("effect", structural("branch"), [], { target: again });
    yield* this.#nest("block", [], (exit) =>
      this.#nest("loop", [], function* (again) {
        yield* body(exit);
        repeat(again);
      }),
    );
  }

  when(condition: Node, ...bodies: [yes: () => void] | [yes: () => void, no: () => void]): void {
    finish(this.#nest("if", [condition], ...bodies.map((body) => () => withoutPause(body))));
  }

  whenInPhases(condition: Node, ...bodies: [yes: () => Phases] | [yes: () => Phases, no: () => Phases]): Phases {
    return this.#nest("if", [condition], ...bodies);
  }

  exitIf(target: Scope, condition: Node): void {
    this.#add("effect", structural("branch_if"), [condition], { target });
  }

  exitUnless(target: Scope, condition: Node): void {
    if (!condition.constant) this.exitIf(target, this.op("i32.eqz", condition));
  }

  #instruction(opcode: Opcode | Own, immediates: readonly number[]): Instruction {
    return { opcode, type: this.#module.resultOf(opcode), immediates };
  }

  #local(type: NodeType): Local {
    return { type, index: this.#locals.push(type) - 1 };
  }

  #callOf(opcode: "call" | "call_if", body: FunctionBody<Own>, operands: readonly Node[], name?: string): Instruction {
    const parameters = operands.map((operand) => operand.type as NodeType);
    const index = this.#module.define(parameters, body, name);
    return structural(opcode, at(this.#module.functions, index).results[0], [index]);
  }

  /** The node joins its scope last, so that whatever leaves its bodies comes before it. */
  *#nest(opcode: "block" | "loop" | "if", operands: Node[], ...builders: ((scope: Scope) => Phases)[]): Phases {
    const loopDepth = this.#innermost.loopDepth + (opcode === "loop" ? 1 : 0);
    const bodies: Scope[] = [];
    for (const build of builders) {
      const scope: Scope = { nodes: [], loopDepth, open: true };
      this.#scopes.push(scope);
      this.#held.clear();
      yield* build(scope);
      this.#held.clear();
      this.#scopes.pop();
      scope.open = false;
      bodies.push(scope);
    }
    this.#add("effect", structural(opcode), operands, { bodies });
  }

  #share(kind: "pure" | "read", instruction: Instruction, operands: readonly Operand[], home?: Scope): Node {
    const { opcode, immediates } = instruction;
    let key = immediates === NONE ? opcode : `${opcode}(${immediates})`;
    let loopDepth = 0;
    for (const operand of operands) {
      const { id, scope } = this.i32(operand);
      key += ` ${id}`;
      loopDepth = Math.max(loopDepth, scope.loopDepth);
    }
    let node = this.#shared.get(key);
    if (!node?.scope.open) {
      // A read stays where it is, as the branches around it are what keeps its address valid.
      const scope = kind === "read" ? undefined : this.#scopes.findLast((scope) => scope.loopDepth === loopDepth);
      node = this.#add(kind, instruction, operands, undefined, home ?? scope);
      this.#shared.set(key, node);
    }
    return node;
  }

  get #outermost(): Scope {
    return at(this.#scopes, 0);
  }

  get #innermost(): Scope {
    return at(this.#scopes, this.#scopes.length - 1);
  }

  #add(
    kind: Node["kind"],
    { opcode, type, immediates }: Instruction,
    given: readonly Operand[],
    { constant, bodies, target }: Details = {},
    scope = this.#innermost,
  ): Node {
    const operands = given.map((operand) => this.i32(operand));
    const id = this.#nodeCount++;
    const node: Node = { id, kind, opcode, type, immediates, operands, scope, constant, bodies, target };
    scope.nodes.push(node);
    return node;
  }
}
