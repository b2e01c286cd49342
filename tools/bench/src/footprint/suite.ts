import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { MEGA } from "../harness/data.ts";
import type { Gauge, Suite } from "../harness/suite.ts";
import { startUpMs } from "./start-up.ts";

function startUp(name: string, title: string, length: number): Gauge {
  return { name, title, unit: "ms", atMost: 100, measure: async () => startUpMs("cpu", length) };
}

const bundleSize: Gauge = {
  name: "bundle",
  title: "All of core and cpu, minified and gzipped",
  unit: "kB",
  atMost: 95,
  async measure() {
    const { build } = await import("esbuild");
    const { outputFiles } = await build({
      stdin: {
        contents: `export * from "@halyard/core"; export * from "@halyard/core/kernel"; import "@halyard/cpu";`,
        resolveDir: fileURLToPath(new URL(".", import.meta.url)),
      },
      bundle: true,
      minify: true,
      format: "esm",
      platform: "browser",
      write: false,
    });
    return gzipSync(Buffer.concat(outputFiles.map(({ contents }) => contents)), { level: 9 }).byteLength / 1000;
  },
};

/** What Halyard costs before it has done any work. */
export const suite: Suite = {
  rows: [],
  gauges: [
    startUp("start-up", "From import to a first result, 256 values", 256),
    startUp("start-up-large", "From import to a first result, 1M values", MEGA),
    bundleSize,
  ],
};
