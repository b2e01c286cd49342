import { dtypeInfo } from "@halyard/core";
import {
  type ArraySlot,
  type Dialect,
  forEachStatement,
  type KernelProgram,
  type Printer,
  printKernel,
} from "@halyard/core/plugin";
import { gridEntryPoint } from "../shader/geometry.ts";
import type { Shader } from "../shader/pipeline.ts";
import { OPERATIONS } from "./maths.ts";
import { WGSL_TYPES, wordType } from "./types.ts";

const isPacked = ({ dtype }: ArraySlot) => dtypeInfo(dtype).bits < 32;

/** The positions of the arrays whose words several points may change at once. */
function atomicArrays({ body }: KernelProgram): Set<number> {
  const found = new Set<number>();
  forEachStatement(body, (step) => {
    if (step.op === "atomicAdd" || (step.op === "store" && isPacked(step.array))) found.add(step.array.index);
  });
  return found;
}

/** An index into the binding, which starts on the alignment below the array. */
const positionOf = (array: ArraySlot, index: string, print: Printer) =>
  print.infix(`args.${print.name(array)}_start`, "+", index);

/** The first lines of a helper for a packed array: they find the element's `word`, and its lowest bit there. */
function locate(array: ArraySlot, print: Printer): string {
  const { bits } = dtypeInfo(array.dtype);
  return `let position = u32(${positionOf(array, "index", print)});
    let word = &${print.name(array)}[position / ${32 / bits}u];
    let shift = position % ${32 / bits}u * ${bits}u;`;
}

function loadPacked(array: ArraySlot, atomic: boolean, print: Printer): string {
  const name = `load_${print.name(array)}`;
  const { bits } = dtypeInfo(array.dtype);
  const word = atomic ? "atomicLoad(word)" : "*word";
  const widened = array.dtype.startsWith("int")
    ? `i32(${word} << (${32 - bits}u - shift)) >> ${32 - bits}u`
    : `i32((${word} >> shift) & ${2 ** bits - 1}u)`;
  return print.helper(name, () => `fn ${name}(index: i32) -> i32 {\n${locate(array, print)}\nreturn ${widened};\n}`);
}

function storePacked(array: ArraySlot, print: Printer): string {
  const name = `store_${print.name(array)}`;
  const mask = `${2 ** dtypeInfo(array.dtype).bits - 1}u`;
  return print.helper(
    name,
    () => `fn ${name}(index: i32, value: i32) {
      ${locate(array, print)}
      atomicAnd(word, ~(${mask} << shift));
      atomicOr(word, (u32(value) & ${mask}) << shift);
    }`,
  );
}

/** Prints a kernel as WGSL. */
export function recordedShader(program: KernelProgram): Shader {
  const atomics = atomicArrays(program);
  const isAtomic = (array: ArraySlot) => atomics.has(array.index);
  const element = (array: ArraySlot, index: string, print: Printer) =>
    `${print.name(array)}[${positionOf(array, index, print)}]`;
  let declarations: Pick<Shader, "members" | "variables"> = { members: [], variables: [] };

  const dialect: Dialect = {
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

    load(array, index, print) {
      if (isPacked(array)) return print.call(loadPacked(array, isAtomic(array), print), index);
      return isAtomic(array) ? `atomicLoad(&${element(array, index, print)})` : element(array, index, print);
    },
    store(array, index, value, print) {
      if (isPacked(array)) return `${print.call(storePacked(array, print), index, value)};`;
      const target = element(array, index, print);
      return isAtomic(array) ? `atomicStore(&${target}, ${value});` : `${target} = ${value};`;
    },
    atomicAdd: (array, index, value, print) => `atomicAdd(&${element(array, index, print)}, ${value})`,
    loadPixel: (image, x, y, print) => `textureLoad(${print.name(image)}, vec2i(${x}, ${y}), 0)`,
    storePixel: (image, x, y, channels, print) =>
      `textureStore(${print.name(image)}, vec2i(${x}, ${y}), ${print.call("vec4f", ...channels)});`,

    entryPoint({ name, indices, uniforms, body }, print) {
      declarations = {
        members: [
          ...program.arrays.map((array) => `${print.name(array)}_start: i32`),
          ...program.scalars.map((scalar) => `${print.name(scalar)}: ${wordType(scalar.type)}`),
        ],
        variables: [
          ...program.arrays.map((array) => {
            const word = wordType(array.dtype);
            return {
              name: print.name(array),
              writable: array.writable,
              element: isAtomic(array) ? `atomic<${word}>` : word,
            };
          }),
          ...program.images.map((image) => ({ ...image, name: print.name(image) })),
        ],
      };
      const lines = [
        ...indices.map((index, axis) => `let ${index} = i32(point.${"xyz"[indices.length - 1 - axis]});`),
        ...program.scalars.map((scalar) => {
          return `let ${print.name(scalar)} = args.${print.name(scalar)}${scalar.type === "bool" ? " != 0u" : ""};`;
        }),
      ];
      return gridEntryPoint(name, indices.length, [...lines, uniforms, body].join("\n"));
    },
  };
  const { source } = printKernel(program, dialect);
  return { label: program.name, code: source.trimEnd(), ...declarations };
}
