// A `nativeKernel`'s C, with the function that unpacks its arguments.

import { HalyardError } from "@halyard/core";
import type { ArraySlot, NativeProgram, ScalarSlot } from "@halyard/core/plugin";
import { ArgumentLayout, nameOf } from "./arguments.ts";
import { SCALAR_TYPES } from "./c/types.ts";
import type { CKernel } from "./c-kernel.ts";

const GRID_FIELDS = ["size0", "size1", "size2"];
/** By default these are warnings in some compilers, and the call would then do something else than was meant. */
const MISMATCHES = ["incompatible-pointer-types", "int-conversion", "implicit-function-declaration"];

/** Throws INVALID_ARGUMENT for a source that is no text. */
export function printHandWritten(program: NativeProgram): CKernel {
  const { name, source, parameters } = program;
  if (typeof source !== "string") {
    throw new HalyardError("INVALID_ARGUMENT", `the cpu-native source of ${name} must be C as a string`);
  }
  const layout = new ArgumentLayout(program, GRID_FIELDS);
  // Without native images, core gives only arrays and scalars.
  const values = (parameters as readonly (ArraySlot | ScalarSlot)[]).map((slot) => `args->${nameOf(slot)}, `);
  const entry = `${layout.declaration}

void halyard_run(const struct arguments *args, u32 start, u32 end, u32 thread) {
  const i32 grid[] = {${GRID_FIELDS.map((field) => `args->${field}`).join(", ")}};
  run(${values.join("")}start, end, grid);
}`;
  // The user's text comes first, so that messages give its own line numbers, and it may use any of our names.
  const ownEntry = entry
    .replaceAll("struct arguments", "struct halyard_arguments")
    .replace(/\b[iuf](8|16|32|64)\b/g, (type) => SCALAR_TYPES[type as keyof typeof SCALAR_TYPES]);
  return {
    name,
    source: `${source}\n\n${ownEntry}\n`,
    options: ["-O3", "-include", "stdint.h", ...MISMATCHES.map((warning) => `-Werror=${warning}`), "-lm"],
    layout,
    writeValues(view, { grid, scalars }) {
      for (const axis of GRID_FIELDS.keys()) view.setInt32(4 * axis, grid[axis] ?? 1, true);
      layout.writeScalars(view, scalars);
      return { units: grid.reduce((points, size) => points * size), cost: Infinity };
    },
  };
}
