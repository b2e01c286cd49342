import { resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

/** Makes `./file.ts?script` the text of that file's bundle. A user's bundler leaves text as it is. */
const inlineScripts: Plugin = {
  name: "inline-scripts",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\?script$/ }, ({ path }) => ({ path: path.replace("?script", ""), namespace: "script" }));
    onLoad({ filter: /./, namespace: "script" }, async ({ path }) => {
      const { outputFiles } = await build({
        entryPoints: [resolve("src/host", path)],
        bundle: true,
        minify: true,
        format: "cjs",
        target: library.target,
        external: ["node:*"],
        write: false,
      });
      return { contents: outputFiles[0]?.text, loader: "text" };
    });
  },
};

export default defineConfig({
  ...library,
  entry: ["src/node.ts", "src/browser.ts"],
  // A program loads one entry, and each further file costs it a few milliseconds.
  splitting: false,
  esbuildPlugins: [inlineScripts],
});
