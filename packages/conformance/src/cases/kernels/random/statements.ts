// Random blocks. A point reads and stores only its own output elements, so the result has no races.

import type { DType } from "@halyard/core";
import type { Index, InputArray, OutputArray, Value, ValueType, Variable } from "@halyard/core/kernel";
import { Random } from "../../../harness/random.ts";
import { isFloat, loadedType } from "../elements.ts";
import { cancellingValue } from "./cancelling.ts";
import { type AnyValue, Expressions } from "./expressions.ts";

/** An output, and where this point's elements are in it. */
export interface Target {
  readonly dtype: DType;
  readonly array: OutputArray<DType>;
  /** The array itself, or an input that is the very same view. */
  readonly reader: InputArray<DType>;
  readonly own: readonly Index[];
}

/** What every block of a body can reach. */
export interface Surroundings {
  readonly point: readonly Value<"int32">[];
  readonly sources: readonly InputArray<DType>[];
  readonly targets: readonly Target[];
  /** Shared by all points, and only ever added to. */
  readonly counts: OutputArray<"int32" | "uint32">;
  readonly countType: "int32" | "uint32";
  /** A hash of most values so far, so that a wrong one shows wherever it was made. */
  readonly digest: Variable<"uint32">;
  /** Whether floats may be rounded and then cancel. The device must round to nearest, with ties to even. */
  readonly cancels: boolean;
}

interface Local {
  readonly type: ValueType;
  readonly variable: Variable<ValueType>;
}

const MAX_DEPTH = 3;

export class Block {
  readonly #make: Expressions;
  readonly #around: Surroundings;
  readonly #locals: Local[];
  /** What encloses it, the outermost first. */
  readonly #path: readonly ("when" | "loop")[];

  constructor(make: Expressions, around: Surroundings, locals: Local[] = [], path: ("when" | "loop")[] = []) {
    this.#make = make;
    this.#around = around;
    this.#locals = locals;
    this.#path = path;
  }

  fill(statements: number): void {
    const { random } = this.#make;
    const compute = () => this.#keep(this.#make.next());
    const load = () => this.#keep(this.#load());
    const choices = [compute, compute, compute, compute, load, load, () => this.#useTarget(), () => this.#useLocal()];
    choices.push(() => (random.chance(0.5) ? this.#count() : this.#useLocal()));
    if (this.#around.cancels) choices.push(() => this.#keep(cancellingValue(this.#make)));
    if (this.#path.length < MAX_DEPTH) choices.push(() => (random.chance(0.5) ? this.#branch() : this.#loop()));
    if (this.#path.includes("loop")) choices.push(() => this.#leave());
    for (let count = 0; count < statements; count++) random.pick(choices)();
  }

  /** Stores in one of the point's own elements. */
  store(target: Target, index = this.#ownIndex(target)): void {
    const type = loadedType(target.dtype);
    const value = this.#make.pick(type);
    // A product has more bits than a half holds.
    target.array.set(index, isFloat(type) ? value.mul(this.#make.pick(type)) : value);
  }

  #keep(value: AnyValue): void {
    const { digest } = this.#around;
    this.#make.values.push(value);
    if (this.#make.random.chance(0.2)) return;
    const whole = isFloat(value.type) ? value.mul(4).cast("int32") : value;
    const folded = whole.type.endsWith("64") ? whole.add(whole.shr(32)) : whole;
    digest.set(digest.get().mul(31).add(folded.cast("uint32")));
  }

  #indexIn(array: InputArray<DType>): Index[] {
    return array.shape.map((size) => this.#make.index(size, this.#around.point));
  }

  #load(): AnyValue {
    const source = this.#make.random.pick(this.#around.sources);
    return source.at(...this.#indexIn(source));
  }

  /** Dimensions past the grid's belong to the point alone, so any index will do there. */
  #ownIndex({ array, own }: Target): Index[] {
    return array.shape.map((size, axis) => own[axis] ?? this.#make.index(size, this.#around.point));
  }

  #useTarget(): void {
    const { random } = this.#make;
    const target = random.pick(this.#around.targets);
    const index = this.#ownIndex(target);
    const read = () => this.#keep(this.#make.tame(random.pick([target.array, target.reader]).at(...index)));
    if (random.chance(0.4)) read();
    if (/int32/.test(target.dtype) && random.chance(0.5)) {
      this.#keep(target.array.atomicAdd(index, this.#make.pick(loadedType(target.dtype))));
    } else this.store(target, index);
    if (random.chance(0.4)) read();
  }

  #count(): void {
    const { counts, countType } = this.#around;
    counts.atomicAdd(this.#indexIn(counts), this.#make.pick(countType));
  }

  #useLocal(): void {
    const make = this.#make;
    if (this.#locals.length === 0 || make.random.chance(0.2)) {
      const type = make.random.pick(make.types);
      this.#locals.push({ type, variable: make.language.variable(type, make.pick(type)) });
    }
    const { type, variable } = make.random.pick(this.#locals);
    if (make.random.chance(0.7)) this.#keep(variable.get());
    if (make.random.chance(0.7)) variable.set(make.pick(type));
  }

  /** An inner block has a seed of its own, so it is the same however often it runs, and whether or not. */
  #inner(kind: "when" | "loop"): (...values: AnyValue[]) => void {
    const { language, random, types, values: outer } = this.#make;
    const seed = random.uint32();
    return (...values) => {
      const make = new Expressions(language, new Random(seed), types, [...outer, ...values]);
      const block = new Block(make, this.#around, [...this.#locals], [...this.#path, kind]);
      block.fill(make.random.integer(1, 7));
    };
  }

  #branch(): void {
    const { language, random } = this.#make;
    language.when(this.#make.condition(), this.#inner("when"), random.chance(0.5) ? this.#inner("when") : undefined);
  }

  #leave(): void {
    const { language, random } = this.#make;
    const [outer, inner] = [this.#make.condition(), this.#make.condition()];
    if (random.chance(0.5)) language.breakIf(inner);
    else language.when(outer, () => language.breakIf(inner));
  }

  #loop(): void {
    const make = this.#make;
    const { random } = make;
    const source = random.pick(this.#around.sources);
    const swept = random.integer(0, source.shape.length);
    const others = this.#indexIn(source);
    const size = random.pick(this.#around.sources).shape.at(-1);
    const start = random.pick<Index>([0, 0, 1, -1, make.pick("int32").rem(3)]);
    const ends: Index[] = [random.integer(0, 4), make.pick("int32").rem(6), random.pick(this.#around.point).and(3)];
    // Sizes reach the hundreds, which is too many rounds for nested loops.
    if (size && !this.#path.includes("loop")) ends.push(size);
    const inner = this.#inner("loop");
    const { digest } = this.#around;
    make.values.push(digest.get());
    make.language.loop(start, random.pick(ends), (index) => {
      inner(index, digest.get(), source.at(...others.map((other, axis) => (axis === swept ? index : other))));
    });
  }
}
