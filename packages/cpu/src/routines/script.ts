// Hand-written kernels. Their arguments are 8-byte fields: three grid sizes, then two fields for each parameter.

import type { WasmKernel } from "../compiler/wasm-kernel.ts";
import type { MemoryView } from "../memory/memory-view.ts";

/** The three sizes, padded so that the arguments take a multiple of 16 bytes. */
const GRID_BYTES = 32;
const PARAMETER_BYTES = 16;

/** `type` is the name of a typed array's class, or of a scalar's JavaScript type. `index` is its slot's. */
export interface ScriptParameter {
  readonly name: string;
  readonly type: string;
  readonly index: number;
}

/** A hand-written kernel's text and parameters. */
export interface ScriptCode {
  readonly source: string;
  readonly parameters: readonly ScriptParameter[];
}

/** Each point of the grid is a unit, of unknown cost. */
export function scriptArguments({ parameters }: ScriptCode): Pick<WasmKernel, "argumentBytes" | "writeArguments"> {
  return {
    argumentBytes: GRID_BYTES + parameters.length * PARAMETER_BYTES,
    writeArguments(view, byteOffset, { grid, addresses, byteLengths, scalars }) {
      for (const axis of [0, 1, 2]) view.setFloat64(byteOffset + axis * 8, grid[axis] ?? 0);
      parameters.forEach(({ type, index }, position) => {
        const field = byteOffset + GRID_BYTES + position * PARAMETER_BYTES;
        if (type === "number") {
          view.setFloat64(field, scalars[index] as number);
        } else if (type === "bigint") {
          // Two halves hold the values of both int64 and uint64.
          view.setFloat64(field, Number((scalars[index] as bigint) >> 32n));
          view.setFloat64(field + 8, Number(BigInt.asUintN(32, scalars[index] as bigint)));
        } else {
          view.setFloat64(field, addresses[index] as number);
          view.setFloat64(field + 8, byteLengths[index] as number);
        }
      });
      return { units: grid.reduce((points, size) => points * size), cost: Infinity };
    },
  };
}

function readArgument({ data, buffer }: MemoryView, field: number, type: string): unknown {
  const [first, second] = [data.getFloat64(field), data.getFloat64(field + 8)];
  if (type === "number") return first;
  if (type === "bigint") return (BigInt(first) << 32n) + BigInt(second);
  const HostArray: Uint8ArrayConstructor = Reflect.get(globalThis, type);
  return new HostArray(buffer, first, second / HostArray.BYTES_PER_ELEMENT);
}

/** Evaluates the text, and throws unless it gives a plain function. */
export function scriptRunner({ source, parameters }: ScriptCode, memory: MemoryView) {
  const body: unknown = new Function(`"use strict"; return (\n${source.trimEnd().replace(/;$/, "")}\n)`)();
  if (typeof body !== "function" || Symbol.toStringTag in body) {
    throw new TypeError("it must be one function expression, and neither async nor a generator");
  }
  return (address: number, start: number, end: number): void => {
    const grid = [0, 1, 2].map((axis) => memory.data.getFloat64(address + axis * 8)).filter((size) => size > 0);
    const args = parameters.map(({ name, type }, position) => [
      name,
      readArgument(memory, address + GRID_BYTES + position * PARAMETER_BYTES, type),
    ]);
    body(Object.fromEntries(args), { start, end, grid });
  };
}
