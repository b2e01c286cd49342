import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

export default defineConfig({
  ...library,
  entry: {
    pack: "src/pack/main.ts",
    adapter: "src/adapter.ts",
    prove: "src/prove.ts",
    benchmark: "src/benchmark/halyard.ts",
    models: "src/models/main.ts",
  },
});
