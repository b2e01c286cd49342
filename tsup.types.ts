import { defineConfig } from "tsup";
import { library } from "./tsup.base.ts";

/** What every package's `types` script shares. The script names the entry points. */
export default defineConfig({
  ...library,
  dts: {
    only: true,
    // Users whose target predates `using` would otherwise lack `Disposable`.
    banner: '/// <reference lib="esnext.disposable" />',
    // A file with no export would declare the modules that it means to add to.
    footer: "export {};",
    // Checking is the `typecheck` task's job.
    compilerOptions: { noCheck: true },
  },
});
