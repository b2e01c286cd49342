import { defineConfig } from "tsup";
import { disposingLibrary } from "../../tsup.base.ts";

export default defineConfig({ ...disposingLibrary, entry: ["src/index.ts", "src/kernel.ts", "src/plugin.ts"] });
