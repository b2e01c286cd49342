import { HalyardError, type ImageFormat } from "@halyard/core";
import { inErrorScopes } from "../error-scopes.ts";
import { COMPUTE_STAGE } from "../flags.ts";
import { LAUNCH_STRUCT, LAUNCH_WORDS, type Xyz } from "./geometry.ts";

/** A module-scope variable that a launch binds. */
export type ShaderVariable = { readonly name: string; readonly writable: boolean } & (
  | { readonly element: string }
  | { readonly format: ImageFormat }
);

/** A compute shader. Its declarations and its bind group layout are both made from this, so they agree. */
export interface Shader {
  readonly label: string;
  /** WGSL with one entry point, which uses `args` and the variables without declaring them. */
  readonly code: string;
  /** The members of `args` after `launch`, as `name: type`. Each is one word. */
  readonly members: readonly string[];
  readonly variables: readonly ShaderVariable[];
  /** The points that one workgroup covers, where the code fixes that. Otherwise it has a `gridEntryPoint`. */
  readonly workgroupSize?: Xyz;
  /** Each point takes so little time that an invocation may do several. Needs a `gridEntryPoint`. */
  readonly shortRunning?: boolean;
}

/** A compiled shader. */
export interface Pipeline extends Pick<Shader, "workgroupSize" | "shortRunning"> {
  readonly native: GPUComputePipeline;
  /** That of group 0, which holds the variables. */
  readonly layout: GPUBindGroupLayout;
  /** Where a dispatch puts its `args` together. */
  readonly args: Uint32Array;
}

function declare(variable: ShaderVariable): string {
  const { name, writable } = variable;
  if ("element" in variable)
    return `var<storage, ${writable ? "read_write" : "read"}> ${name}: array<${variable.element}>`;
  return `var ${name}: ${writable ? `texture_storage_2d<${variable.format}, write>` : "texture_2d<f32>"}`;
}

function layoutOf(variable: ShaderVariable): Partial<GPUBindGroupLayoutEntry> {
  if ("element" in variable) return { buffer: { type: variable.writable ? "storage" : "read-only-storage" } };
  if (variable.writable) return { storageTexture: { format: variable.format } };
  return { texture: { sampleType: "unfilterable-float" } };
}

/** The whole module. Declarations come last, so a user's code keeps its line numbers and may start with `enable`. */
export function moduleText({ code, members, variables }: Shader): string {
  const args = ["launch: Launch", ...members].map((member) => `  ${member},\n`).join("");
  const declarations = [
    ...variables.map((variable, binding) => `@group(0) @binding(${binding}) ${declare(variable)};\n`),
    "@group(1) @binding(0) var<uniform> args: Arguments;\n",
  ];
  return `${code}\n\n${declarations.join("")}\nstruct Arguments {\n${args}}\n\n${LAUNCH_STRUCT}\n`;
}

function createLayout(device: GPUDevice, entries: readonly Partial<GPUBindGroupLayoutEntry>[]): GPUBindGroupLayout {
  return device.createBindGroupLayout({
    entries: entries.map((entry, binding) => ({ ...entry, binding, visibility: COMPUTE_STAGE })),
  });
}

/** The layout of group 1. It is alike for every shader, so one bind group suits them all. */
export const createArgumentsLayout = (device: GPUDevice): GPUBindGroupLayout => createLayout(device, [{ buffer: {} }]);

/** All of a pipeline but the compiled code, and the descriptor that compiles it. */
function prepare(device: GPUDevice, shader: Shader) {
  const { label, members, variables, workgroupSize, shortRunning } = shader;
  const layout = createLayout(device, variables.map(layoutOf));
  const args = new Uint32Array(LAUNCH_WORDS + members.length);
  const descriptor = {
    label,
    layout: device.createPipelineLayout({ bindGroupLayouts: [layout, createArgumentsLayout(device)] }),
    compute: { module: device.createShaderModule({ label, code: moduleText(shader) }) },
  };
  return { descriptor, parts: { layout, args, workgroupSize, shortRunning } };
}

/** Compiles a shader that is known to be right, in the middle of a batch. */
export function createPipeline(device: GPUDevice, shader: Shader): Pipeline {
  const { descriptor, parts } = prepare(device, shader);
  return { ...parts, native: device.createComputePipeline(descriptor) };
}

/** Core has checked the count of arrays. WebGPU also limits images, and both together. */
function checkBindings({ label, variables }: Shader, limits: GPUSupportedLimits): void {
  const images = variables.filter((variable) => "format" in variable);
  const outputs = images.filter(({ writable }) => writable).length;
  const uses = [
    [`writes ${outputs} images`, outputs, limits.maxStorageTexturesPerShaderStage],
    [`reads ${images.length - outputs} images`, images.length - outputs, limits.maxSampledTexturesPerShaderStage],
    [`has ${variables.length} arrays and images`, variables.length, limits.maxBindingsPerBindGroup],
  ] as const;
  for (const [use, count, allowed] of uses) {
    if (count <= allowed) continue;
    throw new HalyardError("LIMIT_EXCEEDED", `${label} ${use}, but this device allows ${allowed}; split the kernel`);
  }
}

/** Compiles a kernel off the event loop. Rejects with COMPILE_FAILED, or with LIMIT_EXCEEDED. */
export async function compilePipeline(device: GPUDevice, shader: Shader): Promise<Pipeline> {
  checkBindings(shader, device.limits);
  const { result, error } = inErrorScopes(device, () => {
    const { descriptor, parts } = prepare(device, shader);
    return { parts, module: descriptor.compute.module, pipeline: device.createComputePipelineAsync(descriptor) };
  });
  try {
    // The promise should reject on an error. Deno's gives an invalid pipeline instead, and tells only the error scope.
    const [native, reported] = await Promise.all([result.pipeline, error]);
    if (reported !== undefined) throw reported;
    return { ...result.parts, native };
  } catch (cause) {
    const { messages } = await result.module.getCompilationInfo();
    const lines = moduleText(shader).split(/\r\n|[\n\v\f\r\u0085\u2028\u2029]/);
    const reason = messages.some(({ type }) => type === "error")
      ? messages.map((message) => quote(message, lines)).join("\n")
      : ((await error) ?? (cause as Error)).message;
    throw new HalyardError("COMPILE_FAILED", `the WGSL of ${shader.label} does not compile:\n${reason}`, { cause });
  }
}

/** A compiler's message, with the line that it points at. */
function quote({ type, message, lineNum, linePos, length }: GPUCompilationMessage, lines: readonly string[]): string {
  const line = lines[lineNum - 1];
  if (line === undefined) return `${type}: ${message}`;
  const indent = line.slice(0, linePos - 1).replace(/[^\t]/g, " ");
  const marks = "^".repeat(Math.max(1, Math.min(length, line.length - indent.length)));
  return `line ${lineNum}:${linePos}: ${type}: ${message}\n  ${line}\n  ${indent}${marks}`;
}
