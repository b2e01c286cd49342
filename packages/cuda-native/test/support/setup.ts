import { existsSync } from "node:fs";
import { join } from "node:path";
import { buildDouble, PACKAGE, run } from "../double/build.ts";

export default async function setup() {
  // A cached build may come from before the compiler was installed.
  const hasAddon = existsSync(join(PACKAGE, `prebuilds/linux-${process.arch}/halyard-cuda.node`));
  await Promise.all([buildDouble(), hasAddon || run(process.execPath, [join(PACKAGE, "native/build.js")])]);
}
