import { checkFunction, checkOptions, invalid } from "../../base/checks.ts";
import type { ExtendedProgram } from "../../ir/extended.ts";
import type { KernelProgram } from "../../ir/program.ts";
import type { Dialect } from "./dialect.ts";
import { entryPointName, gridIndexName } from "./names.ts";
import { SourceWriter } from "./source-writer.ts";
import { StatementPrinter } from "./statements.ts";
import { indent } from "./syntax.ts";

/** A kernel as text for a compiler. */
export interface PrintedKernel {
  readonly source: string;
  /** The name of the kernel's function in `source`. */
  readonly entryPoint: string;
}

/** Prints a kernel in a C-like language. The same program and dialect always give the same text. */
export function printKernel<Program extends ExtendedProgram = KernelProgram>(
  program: Program,
  dialect: Dialect<Program>,
): PrintedKernel {
  if (!Array.isArray(program?.body)) throw invalid("program", "a KernelProgram, as `compile` gets it", program);
  const { types, entryPoint, atomicAdd } = checkOptions(dialect, "dialect");
  if (typeof types !== "object" || types === null) throw invalid("dialect.types", "an object", types);
  checkFunction(entryPoint, "dialect.entryPoint");
  checkFunction(atomicAdd, "dialect.atomicAdd");

  const writer = new SourceWriter(dialect);
  const statements = new StatementPrinter(writer, program);
  const [uniforms = "", body = ""] = [program.uniforms, program.body].map((block) => {
    statements.printBlock(block);
    return writer.takeLines();
  });
  const name = entryPointName(program.name);
  const indices = Array.from({ length: program.gridRank }, (_, axis) => gridIndexName(axis));
  const definition = dialect.entryPoint({ program, name, indices, uniforms, body }, writer);
  if (typeof definition !== "string") throw invalid("what dialect.entryPoint gives", "a string", definition);
  return { source: indent([dialect.preamble ?? "", ...writer.helpers(), definition].join("\n\n")), entryPoint: name };
}
