// Builds one function. Equal computations are shared and each leaves every loop that it does not depend on, so callers
// ask for whatever they need where they need it. What nothing uses is dropped when the function is encoded.

import { at, times } from "../lists.ts";
import { LOWEST_ADDRESS } from "../wasm-kernel.ts";
import type { Local, Node, Scope, WasmFunction } from "./graph.ts";
import { encodeModule, VECTOR_PAIR_TYPE } from "./module.ts";
import { CONTROL, INSTRUCTIONS, type Instruction, type Opcode, signed, unsigned, type WasmType } from "./opcodes.ts";
import { splitOffset } from "./scalars.ts";

/** A node, or a number that stands for an i32 constant. */
export type Operand = Node | number;

/** Builds a function's body from its parameters, and gives its result if it has one. */
export type FunctionBody = (code: Code, ...parameters: Node[]) => Node | undefined;

/** The functions of one module. */
export class ModuleBuilder {
  readonly #functions: WasmFunction[] = [];
  readonly #indices = new Map<FunctionBody, number>();

  /** The index of the function with this body, which is built the first time. */
  define(parameters: readonly WasmType[], body: FunctionBody): number {
    let index = this.#indices.get(body);
    if (index === undefined) {
      index = this.#functions.push(new Code(this).build(parameters, body)) - 1;
      this.#indices.set(body, index);
    }
    return index;
  }

  /** The module's bytes, with the last function defined exported as `run`. */
  encode(shared: boolean): Uint8Array<ArrayBuffer> {
    return encodeModule(this.#functions, shared);
  }
}

/** An atomic must state its alignment, and a bulk operation names its memories. */
const MEMORY_IMMEDIATES: Partial<Record<Opcode, number[]>> = {
  "i32.atomic.rmw.add": [2, 0],
  "memory.copy": [0, 0],
  "memory.fill": [0],
};

type AccessOperands = readonly [address: Node, ...others: Node[]];

/**
 * Moves an address's constant part into the instruction, which saves an addition. That sum does not wrap, but need not:
 * no valid address is less than the constant.
 */
function accessOf(code: Code, [address, ...others]: AccessOperands, lane: readonly number[]) {
  const split = splitOffset(code, address);
  const { root, offset } = split.offset > 0 && split.offset <= LOWEST_ADDRESS ? split : { root: address, offset: 0 };
  return { immediates: [0, ...unsigned(offset), ...lane], operands: [root, ...others] };
}

type Details = Pick<Node, "constant" | "bodies" | "target">;

export class Code {
  readonly #module: ModuleBuilder;
  readonly #locals: WasmType[] = [];
  readonly #scopes: Scope[] = [{ nodes: [], loopDepth: 0, open: true }];
  readonly #shared = new Map<string | number, Node>();
  /** What locals are known to hold, since the innermost scope last changed. */
  readonly #held = new Map<Local, Node>();
  #nodeCount = 0;

  constructor(module: ModuleBuilder) {
    this.#module = module;
  }

  build(parameters: readonly WasmType[], body: FunctionBody): WasmFunction {
    const result = body(this, ...parameters.map((type) => this.get(this.#local(type))));
    if (result) this.#add("effect", { type: undefined, bytes: [] }, [result]);
    return {
      parameters,
      results: result?.type ? [result.type] : [],
      locals: this.#locals,
      body: this.#outermost,
      nodeCount: this.#nodeCount,
    };
  }

  get nodeCount(): number {
    return this.#nodeCount;
  }

  /** An instruction that has no effect and cannot trap. */
  op(opcode: Opcode, ...operands: Operand[]): Node {
    return this.#share("pure", opcode, INSTRUCTIONS[opcode], operands);
  }

  /** The same, with immediates. */
  opWith(opcode: Opcode, immediates: readonly number[], ...operands: Operand[]): Node {
    return this.#share("pure", `${opcode}${immediates}`, withImmediates(opcode, immediates), operands);
  }

  i32(value: Operand): Node {
    if (typeof value !== "number") return value;
    const constant = value | 0;
    let node = this.#shared.get(constant);
    if (!node) {
      const bytes = [CONTROL.i32Const, ...signed(constant)];
      node = this.#add("literal", { type: "i32", bytes }, [], { constant }, this.#outermost);
      this.#shared.set(constant, node);
    }
    return node;
  }

  /** The vector with these 16 bytes. */
  v128({ buffer }: ArrayBufferView): Node {
    const key = new Int32Array(buffer).join();
    let node = this.#shared.get(key);
    if (!node) {
      node = this.#add(
        "pure",
        withImmediates("v128.const", [...new Uint8Array(buffer)]),
        [],
        undefined,
        this.#outermost,
      );
      this.#shared.set(key, node);
    }
    return node;
  }

  /** Picks equal lanes, as many as there are `picks`, from the lanes of `first` followed by those of `second`. */
  shuffle(picks: readonly number[], first: Node, second = first): Node {
    const width = 16 / picks.length;
    const bytes = times(16, (byte) => at(picks, Math.floor(byte / width)) * width + (byte % width));
    return this.opWith("i8x16.shuffle", bytes, first, second);
  }

  /** Reads memory here and now. With `constant`, which says that nothing writes it, an earlier read may serve. */
  load(opcode: Opcode, constant: boolean, given: AccessOperands, ...lane: number[]): Node {
    const { immediates, operands } = accessOf(this, given, lane);
    const instruction = withImmediates(opcode, immediates);
    return constant
      ? this.#share("read", `${opcode}${immediates}`, instruction, operands)
      : this.#add("read", instruction, operands);
  }

  /** A store, an atomic or a bulk operation. */
  write(opcode: Opcode, given: AccessOperands, ...lane: number[]): Node {
    const fixed = MEMORY_IMMEDIATES[opcode];
    const { immediates, operands } = fixed ? { immediates: fixed, operands: given } : accessOf(this, given, lane);
    return this.#add("effect", withImmediates(opcode, immediates), operands);
  }

  /** Calls a function that has effects, and takes i32 values. */
  call(body: FunctionBody, type: WasmType | undefined, ...operands: Node[]): Node {
    return this.#add("effect", { type, bytes: this.#callBytes(body, operands) }, operands);
  }

  /** Calls a pure function that gives a vector. */
  apply(body: FunctionBody, ...operands: Node[]): Node {
    const bytes = this.#callBytes(body, operands);
    return this.#share("pure", `${bytes}`, { type: "v128", bytes }, operands);
  }

  /** `condition ? body(usual, operand) : usual`, on vectors, as one pure value. */
  applyIf(condition: Node, body: FunctionBody, usual: Node, operand: Node): Node {
    const call = this.#callBytes(body, [usual, operand]);
    const bytes = [CONTROL.if, VECTOR_PAIR_TYPE, ...call, CONTROL.else, CONTROL.drop, CONTROL.end];
    return this.#share("pure", `${bytes}`, { type: "v128", bytes }, [usual, operand, condition]);
  }

  /** A new local that holds `initial`. */
  variable(initial: Node): Local {
    const local = this.#local(initial.type as WasmType);
    this.set(local, initial);
    return local;
  }

  get(local: Local): Node {
    const { type, index } = local;
    const node =
      this.#held.get(local) ?? this.#add("read", { type, bytes: [CONTROL.localGet, ...unsigned(index)] }, []);
    this.#held.set(local, node);
    return node;
  }

  set(local: Local, value: Node): void {
    this.#add("effect", { type: undefined, bytes: [CONTROL.localSet, ...unsigned(local.index)] }, [value]);
    this.#held.set(local, value);
  }

  /** Runs `body` again and again, until it branches to `exit`. */
  loop(body: (exit: Scope) => void): void {
    this.#nest(CONTROL.block, [], (exit) =>
      this.#nest(CONTROL.loop, [], (again) => {
        body(exit);
        this.#add("effect", { type: undefined, bytes: [CONTROL.br] }, [], { target: again });
      }),
    );
  }

  when(condition: Node, ...bodies: [yes: () => void, no?: () => void]): void {
    this.#nest(CONTROL.if, [condition], ...bodies.filter((body) => body !== undefined));
  }

  exitIf(target: Scope, condition: Node): void {
    this.#add("effect", { type: undefined, bytes: [CONTROL.brIf] }, [condition], { target });
  }

  exitUnless(target: Scope, condition: Node): void {
    if (!condition.constant) this.exitIf(target, this.op("i32.eqz", condition));
  }

  #local(type: WasmType): Local {
    return { type, index: this.#locals.push(type) - 1 };
  }

  #callBytes(body: FunctionBody, operands: readonly Node[]): number[] {
    const parameters = operands.map((operand) => operand.type as WasmType);
    return [CONTROL.call, ...unsigned(this.#module.define(parameters, body))];
  }

  /** The node joins its scope last, so that whatever leaves its bodies comes before it. */
  #nest(opcode: number, operands: Node[], ...builders: ((scope: Scope) => void)[]): void {
    const loopDepth = this.#innermost.loopDepth + (opcode === CONTROL.loop ? 1 : 0);
    const bodies = builders.map((build) => {
      const scope: Scope = { nodes: [], loopDepth, open: true };
      this.#scopes.push(scope);
      this.#held.clear();
      build(scope);
      this.#held.clear();
      this.#scopes.pop();
      scope.open = false;
      return scope;
    });
    this.#add("effect", { type: undefined, bytes: [opcode, CONTROL.empty] }, operands, { bodies });
  }

  #share(kind: "pure" | "read", name: string, instruction: Instruction, operands: readonly Operand[]): Node {
    let key = name;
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
      node = this.#add(kind, instruction, operands, undefined, scope);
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
    { type, bytes, opcode }: Instruction,
    given: readonly Operand[],
    details: Details = {},
    scope = this.#innermost,
  ): Node {
    const operands = given.map((operand) => this.i32(operand));
    const { constant, bodies, target } = details;
    const node: Node = { id: this.#nodeCount++, kind, type, bytes, opcode, operands, scope, constant, bodies, target };
    scope.nodes.push(node);
    return node;
  }
}

function withImmediates(opcode: Opcode, immediates: readonly number[]): Instruction {
  const { type, bytes } = INSTRUCTIONS[opcode];
  return { type, bytes: bytes.concat(immediates), opcode };
}
