// Makes routines, on the thread that opened the device.

import { HalyardError } from "@halyard/core";
import { type ExtendedProgram, forEachStatement, hostArrayType, type NativeProgram } from "@halyard/core/plugin";
import { finish, type Phases } from "@halyard/vectoriser";
import { compileKernel } from "../compiler/compile.ts";
import type { WasmKernel } from "../compiler/wasm-kernel.ts";
import type { Host } from "../host/host.ts";
import type { DeviceMemory } from "../memory/device-memory.ts";
import { MAX_ARGUMENT_BYTES } from "../memory/layout.ts";
import { instantiate, type RoutineCode } from "./code.ts";
import type { KernelRoutines, Routine } from "./routine.ts";
import { type ScriptParameter, scriptArguments } from "./script.ts";
import { TRANSFER_ARGUMENTS } from "./transfers.ts";

function build<Code extends RoutineCode>(
  name: string,
  memory: DeviceMemory,
  code: Code,
  { argumentBytes, writeArguments }: Pick<Routine, "argumentBytes" | "writeArguments">,
): Routine<Code> {
  if (argumentBytes > MAX_ARGUMENT_BYTES) {
    const message = `the arguments of ${name} take ${argumentBytes} bytes, but the limit is ${MAX_ARGUMENT_BYTES}`;
    throw new HalyardError("LIMIT_EXCEEDED", `${message}. Pass the scalars in an array`);
  }
  const routine = { name, code, argumentBytes, writeArguments, run: instantiate(code, memory) };
  memory.runners.add(routine);
  return routine;
}

/** The routine of copies, or of fills. */
export function transferRoutine(kind: "copy" | "fill", memory: DeviceMemory): Routine {
  return build(`a ${kind}`, memory, { kind, modules: memory.bulkModules }, TRANSFER_ARGUMENTS);
}

/** A statement takes about 10 µs to compile, so a kernel with more than this many would hold up the event loop. */
const MANY_STATEMENTS = 2000;

async function finishSlowly<T>(phases: Phases<T>, host: Host): Promise<T> {
  for (;;) {
    await new Promise<void>((resolve) => host.defer(resolve));
    const { done, value } = phases.next();
    if (done) return value;
  }
}

/** Compiles a traced kernel to WebAssembly. A long one is compiled between turns of the event loop. */
export function kernelRoutines(
  program: ExtendedProgram,
  memory: DeviceMemory,
  host: Host,
): KernelRoutines | Promise<KernelRoutines> {
  const phases = compileKernel(program, { shared: memory.shared });
  let statements = program.uniforms.length;
  forEachStatement(program.body, () => statements++);
  if (statements <= MANY_STATEMENTS) return routinesOf(program.name, finish(phases), memory);
  return finishSlowly(phases, host).then((compiled) => routinesOf(program.name, compiled, memory));
}

function routinesOf(name: string, compiled: WasmKernel, memory: DeviceMemory): KernelRoutines {
  const routineOf = (kernel: WasmKernel) => {
    const module = new WebAssembly.Module(kernel.bytes);
    return build(`the kernel ${JSON.stringify(name)}`, memory, { kind: "kernel", module }, kernel);
  };
  const { alternative } = compiled;
  const usual = routineOf(compiled);
  const built: Routine[] = [usual];
  return {
    built,
    native: usual.code.module,
    routineFor(grid) {
      if (!alternative?.suits(grid)) return usual;
      built[1] ??= routineOf(alternative.compile());
      return built[1];
    },
  };
}

function scriptParameter(slot: NativeProgram["parameters"][number]): ScriptParameter {
  const { name, index } = slot;
  if (slot.kind === "array") return { name, index, type: hostArrayType(slot.dtype).name };
  const wide = slot.kind === "scalar" && (slot.type === "int64" || slot.type === "uint64");
  return { name, index, type: wide ? "bigint" : "number" };
}

/** Evaluates a hand-written kernel. */
export function scriptRoutines({ name, source, parameters }: NativeProgram, memory: DeviceMemory): KernelRoutines {
  if (typeof source !== "string") {
    throw new TypeError(`its source must be the text of a function, but its type is ${typeof source}`);
  }
  const code = { kind: "script", source, parameters: parameters.map(scriptParameter) } as const;
  const routine = build(`the kernel ${JSON.stringify(name)}`, memory, code, scriptArguments(code));
  return { built: [routine], native: source, routineFor: () => routine };
}
