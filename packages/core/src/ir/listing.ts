// The IR as text, for people: one statement a line, with constants, scalars and grid indices written where they are used.

import type { IrBlock, Node, Program, Statement } from "./nodes.ts";
import type { IrVariable } from "./program.ts";
import { blocksOf, isValue, memoryOf, regionsOf, resultsOf } from "./walk.ts";

/** A user's name is any text, so one that could be misread is quoted. */
function quoted(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);
}

function leafText(value: Statement): string | undefined {
  if (value.op === "scalar") return `$${quoted(value.scalar.name)}`;
  if (value.op === "gridIndex") return `i${value.axis}`;
  if (value.op !== "constant") return undefined;
  if (value.type === "bool") return value.value ? "true" : "false";
  return Object.is(value.value, -0) ? "-0" : String(value.value);
}

/** Lists a block, which need not be well formed. */
export function listBlock(body: IrBlock): string {
  const names = new Map<Node | IrVariable, string>();
  const lines: string[] = [];

  function nameOf(item: Node | IrVariable): string {
    const name = names.get(item) ?? ("op" in item ? (leafText(item) ?? `v${names.size}`) : `m${names.size}`);
    if (!("op" in item) || leafText(item) === undefined) names.set(item, name);
    return name;
  }
  const declared = (items: readonly Node[]) => items.map((item) => `${nameOf(item)}: ${item.type}`).join(", ");

  function headOf(statement: Statement): string {
    const made = isValue(statement) ? [statement] : resultsOf(statement);
    const target = made.length > 0 ? `${declared(made)} = ` : "";
    const memory = "of" in statement ? statement.of : memoryOf(statement);
    const parts = [
      ...(memory ? [quoted(memory.name)] : []),
      ...("variable" in statement ? [nameOf(statement.variable)] : []),
      ...statement.operands.map(nameOf),
      ...(["axis", "channel", "count", "length"] as const).flatMap((key) =>
        key in statement ? [`${key} ${Reflect.get(statement, key)}`] : [],
      ),
    ];
    return `${target}${statement.op === "range" ? statement.kind : statement.op}(${parts.join(", ")})`;
  }

  function list(block: IrBlock, indent: string): void {
    for (const statement of block) {
      if (leafText(statement) !== undefined) continue;
      let line = indent + headOf(statement);
      for (const [position, inner] of blocksOf(statement).entries()) {
        if (position > 0 && inner.length === 0) continue;
        const parameters = statement.op === "loop" ? [statement.index] : regionsOf(statement)[position]?.parameters;
        lines.push(`${line} ${parameters ? `(${declared(parameters)}) => ` : position > 0 ? "else " : ""}{`);
        list(inner, `${indent}  `);
        line = `${indent}}`;
      }
      lines.push(line);
    }
  }

  list(body, "");
  return lines.join("\n");
}

export function listProgram(program: Program): string {
  const { name, gridRank, workgroupSize, arrays, sharedArrays = [], images, scalars } = program;
  const access = ({ writable }: { writable: boolean }) => (writable ? "output" : "input");
  return [
    `kernel ${quoted(name)}, grid of rank ${gridRank}${workgroupSize ? `, workgroups of ${workgroupSize}` : ""}`,
    ...arrays.map((array) => `${access(array)} ${quoted(array.name)}: ${array.dtype}[]`),
    ...sharedArrays.map((array) => `shared ${quoted(array.name)}: ${array.dtype}[${array.length}]`),
    ...images.map((image) => `${access(image)} ${quoted(image.name)}: ${image.format}`),
    ...scalars.map((scalar) => `scalar $${quoted(scalar.name)}: ${scalar.type}`),
    "",
    listBlock([...program.uniforms, ...program.body]),
  ].join("\n");
}
