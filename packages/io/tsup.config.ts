import { defineConfig } from "tsup";
import { disposingLibrary } from "../../tsup.base.ts";

export default defineConfig({
  ...disposingLibrary,
  entry: ["src/index.ts", "src/files/node.ts", "src/files/browser.ts"],
  external: [/^node:/, "#files"],
});
