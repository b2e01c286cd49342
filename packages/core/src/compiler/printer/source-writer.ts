import { rangeOf } from "../../base/elements.ts";
import { HalyardError } from "../../base/error.ts";
import type { ExtendedProgram } from "../../ir/extended.ts";
import type { ValueType } from "../../ir/program.ts";
import { isFloat, isSigned, unsignedOf } from "../../ir/types.ts";
import type { Dialect, Printer } from "./dialect.ts";
import { slotName } from "./names.ts";
import { floatDigits, nonFiniteBits } from "./numbers.ts";
import { call, conditional, infix, prefix } from "./syntax.ts";

const C_SUFFIXES = { int32: "", uint32: "u", int64: "LL", uint64: "ULL", float32: "f", float64: "" } as const;

/** Collects one kernel's lines and helpers, and spells each construct in the dialect, or else in C. */
export class SourceWriter implements Printer {
  readonly dialect: Dialect<ExtendedProgram>;
  readonly name = slotName;
  readonly infix = infix;
  readonly prefix = prefix;
  readonly call = call;
  readonly #helpers = new Map<string, string>();
  readonly #lines: string[] = [];
  #localCount = 0;

  constructor(dialect: Dialect<ExtendedProgram>) {
    this.dialect = dialect;
  }

  type(type: ValueType): string {
    const name = this.dialect.types[type];
    if (name !== undefined) return name;
    throw new HalyardError("UNSUPPORTED", `the kernel computes in ${type}, but the dialect's types do not name it`);
  }

  literal(type: ValueType, value: number | bigint): string {
    if (type === "bool") return value ? "true" : "false";
    const suffix = this.dialect.literalSuffixes?.[type] ?? C_SUFFIXES[type];
    if (isFloat(type)) {
      if (Number.isFinite(Number(value))) return floatDigits(type, Number(value)) + suffix;
      const bitsType = unsignedOf(type);
      const bits = this.local(bitsType, this.literal(bitsType, nonFiniteBits(type, Number(value))));
      return this.bitcast(bits, bitsType, type);
    }
    // A literal has no sign of its own, and the lowest integer's magnitude does not fit its type.
    const isLowest = isSigned(type) && BigInt(value) === rangeOf(type)[0];
    return isLowest ? `${BigInt(value) + 1n}${suffix} - 1${suffix}` : `${value}${suffix}`;
  }

  local(type: ValueType, value: string): string {
    const name = this.freshName("v");
    this.write(`${this.declare(name, type, false)} = ${value};`);
    return name;
  }

  helper(name: string, define: () => string): string {
    if (!this.#helpers.has(name)) this.#helpers.set(name, define());
    return name;
  }

  /** Calls a helper whose parameters, `a` and perhaps `b`, have the type `from`. */
  callHelper(name: string, from: ValueType, to: ValueType, operands: readonly string[], body: () => string): string {
    this.helper(name, () => {
      const parameters = ["a", "b"].slice(0, operands.length).map((name) => ({ name, type: this.type(from) }));
      const head =
        this.dialect.functionHead?.(name, parameters, this.type(to)) ??
        `static inline ${this.type(to)} ${name}(${parameters.map(({ name, type }) => `${type} ${name}`).join(", ")})`;
      return `${head} {\n${body()}\n}`;
    });
    return call(name, ...operands);
  }

  convert(value: string, to: ValueType): string {
    return this.dialect.convert?.(value, to, this) ?? prefix(`(${this.type(to)})`, value);
  }

  bitcast(value: string, from: ValueType, to: ValueType): string {
    if (!isFloat(from) && !isFloat(to)) return this.convert(value, to);
    const throughUnion = () => `union { ${this.type(from)} from; ${this.type(to)} to; } bits = { a };\nreturn bits.to;`;
    return (
      this.dialect.bitcast?.(value, from, to, this) ??
      this.callHelper(`bitcast_${from}_${to}`, from, to, [value], throughUnion)
    );
  }

  select(condition: string, yes: string, no: string): string {
    return this.dialect.select?.(condition, yes, no, this) ?? conditional(condition, yes, no);
  }

  declare(name: string, type: ValueType, mutable: boolean): string {
    const typeName = this.type(type);
    return this.dialect.declare?.(name, typeName, mutable) ?? `${mutable ? "" : "const "}${typeName} ${name}`;
  }

  /** `v` for a value, `m` for a mutable variable and `j` for a loop's index. */
  freshName(letter: "v" | "m" | "j"): string {
    return letter + this.#localCount++;
  }

  write(line: string): void {
    this.#lines.push(line);
  }

  /** The lines written since the last call. */
  takeLines(): string {
    return this.#lines.splice(0).join("\n");
  }

  helpers(): string[] {
    return [...this.#helpers.values()];
  }
}
