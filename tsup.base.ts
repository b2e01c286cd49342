import type { Options } from "tsup";

/** What every published package's build shares. */
export const library: Options = {
  format: "esm",
  target: "es2022",
  platform: "neutral",
  removeNodeProtocol: false,
  external: [/^node:/],
  dts: true,
  sourcemap: true,
  clean: true,
};
