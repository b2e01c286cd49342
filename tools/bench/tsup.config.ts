import { defineConfig } from "tsup";
import { library } from "../../tsup.base.ts";

export default defineConfig({
  ...library,
  entry: {
    main: "src/main.ts",
    contender: "src/contender.ts",
    "copy-thread": "src/peers/copy-thread.ts",
    "first-result": "src/footprint/first-result.ts",
  },
});
