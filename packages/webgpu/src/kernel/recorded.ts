import {
  type Dialect,
  forEachStatement,
  type KernelParts,
  type KernelProgram,
  type Printer,
  printKernel,
} from "@halyard/core/plugin";
import { gridEntryPoint } from "../shader/geometry.ts";
import type { Shader } from "../shader/pipeline.ts";
import { arrayAccess, atomicArrays, startOf } from "./arrays.ts";
import { shareByteWindows } from "./byte-windows.ts";
import { OPERATIONS } from "./maths.ts";
import { WGSL_TYPES, wordType } from "./types.ts";

const SYNTAX = {
  types: WGSL_TYPES,
  literalSuffixes: { int32: "i" },
  overloadsMath: true,
  wrapsSigned: true,
  operations: OPERATIONS,
  declare: (name, type, mutable) => `${mutable ? "var" : "let"} ${name}: ${type}`,
  functionHead: (name, parameters, result) =>
    `fn ${name}(${parameters.map((p) => `${p.name}: ${p.type}`).join(", ")}) -> ${result}`,
  select: (condition, yes, no, print) => print.call("select", no, yes, condition),
  convert: (value, to, print) => print.call(print.type(to), value),
  bitcast: (value, _from, to, print) => print.call(`bitcast<${print.type(to)}>`, value),
  loadPixel: (image, x, y, print) => `textureLoad(${print.name(image)}, vec2i(${x}, ${y}), 0)`,
  storePixel: (image, x, y, channels, print) =>
    `textureStore(${print.name(image)}, vec2i(${x}, ${y}), ${print.call("vec4f", ...channels)});`,
} satisfies Partial<Dialect>;

function entryPoint({ program, name, indices, uniforms, body }: KernelParts, print: Printer): string {
  const fromArgs = (member: string, test = "") => `let ${member} = args.${member}${test};`;
  const setUp = [
    ...program.arrays.map((array) => fromArgs(startOf(array, print))),
    ...program.scalars.map((scalar) => fromArgs(print.name(scalar), scalar.type === "bool" ? " != 0u" : "")),
    uniforms,
  ];
  const coordinates = indices.length === 1 ? ["point"] : ["point.z", "point.y", "point.x"].slice(-indices.length);
  const point = indices.map((index, axis) => `let ${index} = i32(${coordinates[axis]});`);
  return gridEntryPoint(name, indices.length, [...point, body].join("\n"), setUp.join("\n"));
}

function declarationsOf(program: KernelProgram, atomics: ReadonlySet<number>, print: Printer) {
  return {
    members: [
      ...program.arrays.map((array) => `${startOf(array, print)}: i32`),
      ...program.scalars.map((scalar) => `${print.name(scalar)}: ${wordType(scalar.type)}`),
    ],
    variables: [
      ...program.arrays.map((array) => ({
        name: print.name(array),
        writable: array.writable,
        element: atomics.has(array.index) ? `atomic<${wordType(array.dtype)}>` : wordType(array.dtype),
      })),
      ...program.images.map((image) => ({ ...image, name: print.name(image) })),
    ],
  };
}

/** Prints a kernel as WGSL. */
export function recordedShader(recorded: KernelProgram): Shader {
  const { program, windowSlots } = shareByteWindows(recorded);
  const atomics = atomicArrays(program);
  let declarations: Pick<Shader, "members" | "variables"> = { members: [], variables: [] };
  const { source } = printKernel(program, {
    ...SYNTAX,
    ...arrayAccess(atomics, windowSlots),
    entryPoint(parts, print) {
      declarations = declarationsOf(program, atomics, print);
      return entryPoint(parts, print);
    },
  });
  let brief = true;
  forEachStatement(program.body, ({ op }) => {
    if (op === "loop") brief = false;
  });
  return { label: program.name, code: source.trimEnd(), brief, ...declarations };
}
