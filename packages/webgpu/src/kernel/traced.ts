import {
  type Dialect,
  type ExtendedProgram,
  forEachStatement,
  type KernelParts,
  type Printer,
  printKernel,
} from "@halyard/core/plugin";
import { gridEntryPoint, workgroupEntryPoint } from "../shader/geometry.ts";
import type { Shader } from "../shader/pipeline.ts";
import { arrayAccess, atomicArrays, startOf } from "./arrays.ts";
import { OPERATIONS } from "./maths.ts";
import { WGSL_TYPES, wordType } from "./types.ts";

const SYNTAX = {
  types: WGSL_TYPES,
  literalSuffixes: { int32: "i" },
  overloadsMath: true,
  wrapsSigned: true,
  operations: OPERATIONS,
  extendedOperations: {
    countOneBits: "countOneBits",
    countLeadingZeros: "countLeadingZeros",
    dot(operands, value, print) {
      const [left, right, addend] = operands as [string, string, string];
      const words = [left, right].map((word) => print.call("bitcast<u32>", word));
      const isUnsigned = value.op === "dot" && value.unsigned;
      const products = isUnsigned
        ? `i32(${print.call("dot4U8Packed", ...words)})`
        : print.call("dot4I8Packed", ...words);
      return print.infix(addend, "+", products);
    },
    localIndex: () => "local_index",
    subgroupSize: () => "i32(subgroup_size)",
    shuffle: ([value = "", source], _, print) => print.call("subgroupShuffle", value, `u32(${source})`),
  },
  barrier: (ordersArrays) => `${ordersArrays ? "storageBarrier();\n" : ""}workgroupBarrier();`,
  declare: (name, type, mutable) => `${mutable ? "var" : "let"} ${name}: ${type}`,
  functionHead: (name, parameters, result) =>
    `fn ${name}(${parameters.map((p) => `${p.name}: ${p.type}`).join(", ")}) -> ${result}`,
  select: (condition, yes, no, print) => print.call("select", no, yes, condition),
  convert: (value, to, print) => print.call(print.type(to), value),
  bitcast: (value, _from, to, print) => print.call(`bitcast<${print.type(to)}>`, value),
  loadPixel: (image, x, y, print) => `textureLoad(${print.name(image)}, vec2i(${x}, ${y}), 0)`,
  storePixel: (image, x, y, channels, print) =>
    `textureStore(${print.name(image)}, vec2i(${x}, ${y}), ${print.call("vec4f", ...channels)});`,
} satisfies Partial<Dialect<ExtendedProgram>>;

function entryPoint(
  { program, name, indices, uniforms, body }: KernelParts<ExtendedProgram>,
  hasSubgroups: boolean,
  print: Printer,
): string {
  const { workgroupSize, sharedArrays = [] } = program;
  const fromArgs = (member: string, test = "") => `let ${member} = args.${member}${test};`;
  const setUp = [
    ...program.arrays.map((array) => fromArgs(startOf(array, print))),
    ...program.scalars.map((scalar) => fromArgs(print.name(scalar), scalar.type === "bool" ? " != 0u" : "")),
    uniforms,
  ];
  const isFlat = indices.length === 1 && workgroupSize === undefined;
  const coordinates = isFlat ? ["point"] : ["point.z", "point.y", "point.x"].slice(-indices.length);
  const point = indices.map((index, axis) => `let ${index} = i32(${coordinates[axis]});`);
  if (workgroupSize === undefined)
    return gridEntryPoint(name, indices.length, [...point, body].join("\n"), setUp.join("\n"));
  const shared = sharedArrays.map(
    (array) => `var<workgroup> ${print.name(array)}: array<${wordType(array.dtype)}, ${array.length}>;`,
  );
  return [
    ...shared,
    "",
    workgroupEntryPoint(name, workgroupSize, hasSubgroups, [...point, ...setUp, body].join("\n")),
  ].join("\n");
}

function declarationsOf(program: ExtendedProgram, atomics: ReadonlySet<number>, print: Printer) {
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
export function tracedShader(program: ExtendedProgram): Shader {
  const operations = new Set<string>();
  forEachStatement(program.body, ({ op }) => operations.add(op));
  const hasSubgroups = operations.has("shuffle") || operations.has("subgroupSize");
  const atomics = atomicArrays(program);
  let declarations: Pick<Shader, "members" | "variables"> = { members: [], variables: [] };
  const { source } = printKernel(program, {
    ...SYNTAX,
    ...arrayAccess(atomics),
    ...(hasSubgroups && { preamble: "enable subgroups;" }),
    entryPoint(parts, print) {
      declarations = declarationsOf(program, atomics, print);
      return entryPoint(parts, hasSubgroups, print);
    },
  });
  const shader = { label: program.name, code: source.trimEnd(), ...declarations };
  return program.workgroupSize
    ? { ...shader, workgroupSize: [1, 1, 1] }
    : { ...shader, shortRunning: !operations.has("loop") };
}
