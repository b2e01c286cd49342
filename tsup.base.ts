import { fileURLToPath } from "node:url";
import type { Options } from "tsup";

/** What every published package's build shares. */
export const library: Options = {
  format: "esm",
  target: "es2022",
  platform: "neutral",
  removeNodeProtocol: false,
  external: [/^node:/],
  sourcemap: true,
  // Declarations take twenty times as long as the code, so they are a task of their own: see tsup.types.ts.
  clean: ["!**/*.d.ts"],
};

/** For a package that has disposable objects, and runs in browsers. */
export const disposingLibrary: Options = {
  ...library,
  inject: [fileURLToPath(new URL("tsup.symbols.ts", import.meta.url))],
};
