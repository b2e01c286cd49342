import { defineConfig } from "tsup";
import { disposingLibrary } from "../../tsup.base.ts";

export default defineConfig({
  ...disposingLibrary,
  entry: { index: "src/index.ts", command: "src/command/main.ts" },
});
