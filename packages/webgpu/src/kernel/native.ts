import { HalyardError } from "@halyard/core";
import type {} from "@halyard/core/kernel";
import type { NativeProgram } from "@halyard/core/plugin";
import { TILE_POINTS, type Xyz } from "../shader/geometry.ts";
import type { Shader } from "../shader/pipeline.ts";
import { wordType } from "./types.ts";

/**
 * A hand-written kernel. `code` defines `fn main(index: vec3u, local: vec3u, group: vec3u)`, which runs for whole
 * workgroups that cover the grid; x is the grid's last dimension. Halyard declares the rest:
 * - each array as `array<f32>`, `array<i32>` or `array<u32>` under its name, with narrower elements packed into u32;
 * - each image as a `texture_2d<f32>` or a `texture_storage_2d` under its name;
 * - each scalar as `args.name`, an array's count of elements as `args.name_length`, the grid as `args.launch.size`.
 */
export interface WgslSource {
  /** The WGSL. */
  readonly code: string;
  /** x, and perhaps y and z. The default is `[64]`. */
  readonly workgroupSize?: readonly number[];
  /** The outputs to declare with `atomic` elements. */
  readonly atomics?: readonly string[];
}

declare module "@halyard/core/kernel" {
  interface NativeSources {
    /** A string is the `code`. */
    webgpu?: string | WgslSource;
  }
}

const IDENTIFIER = /^[_\p{XID_Start}]\p{XID_Continue}*$/u;

function checkSource({ name, source, parameters, arrays }: NativeProgram): Required<WgslSource> {
  const refuse = (rule: string) => new HalyardError("INVALID_ARGUMENT", `in the webgpu source of ${name}, ${rule}`);
  const given: Partial<WgslSource> = typeof source === "string" ? { code: source } : Object(source);
  const { code, workgroupSize = [TILE_POINTS], atomics = [] } = given;
  if (typeof code !== "string") throw refuse("there must be WGSL text, alone or as the member `code`");
  const isSide = (side: number) => Number.isSafeInteger(side) && side > 0;
  if (!Array.isArray(workgroupSize) || ![1, 2, 3].includes(workgroupSize.length) || !workgroupSize.every(isSide)) {
    throw refuse(`workgroupSize must be an array of 1 to 3 whole numbers above 0, but is ${workgroupSize}`);
  }
  const candidates = arrays.filter(({ writable, dtype }) => writable && dtype !== "float32").map((array) => array.name);
  if (!Array.isArray(atomics) || !atomics.every((atomic) => candidates.includes(atomic))) {
    throw refuse(`atomics must be an array of names from the integer outputs [${candidates}], but is ${atomics}`);
  }
  const misnamed = parameters.find((parameter) => !IDENTIFIER.test(parameter.name));
  if (misnamed) throw refuse(`the parameter ${JSON.stringify(misnamed.name)} needs a name that is a WGSL identifier`);
  return { code, workgroupSize, atomics };
}

/** Puts an entry point round the user's `main`, so that a launch can be split without its noticing. */
export function nativeShader(program: NativeProgram): Shader {
  const { code, workgroupSize, atomics } = checkSource(program);
  const [x = 1, y = 1, z = 1] = workgroupSize;
  const sides: Xyz = [x, y, z];
  return {
    label: program.name,
    code: `${code}

@compute @workgroup_size(${sides.join(", ")})
fn halyard_main(@builtin(workgroup_id) in_dispatch: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let group = args.launch.first_group + in_dispatch;
  main(group * args.launch.group_size + local, local, group);
}`,
    workgroupSize: sides,
    members: [
      ...program.arrays.map(({ name }) => `${name}_length: u32`),
      ...program.scalars.map(({ name, type }) => `${name}: ${wordType(type)}`),
    ],
    variables: [
      ...program.arrays.map(({ name, dtype, writable }) => {
        return { name, writable, element: atomics.includes(name) ? `atomic<${wordType(dtype)}>` : wordType(dtype) };
      }),
      ...program.images,
    ],
  };
}
