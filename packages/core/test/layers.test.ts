// The linter holds core's layers. This shows that it can fail.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

const LAYERS = ["base", "ir", "contract", "compiler", "runtime", "api"];

test("a layer may import only those before it, types included", () => {
  const root = mkdtempSync(join(tmpdir(), "halyard-layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  copyFileSync(new URL("../../../biome.json", import.meta.url), join(root, "biome.json"));
  for (const from of LAYERS) {
    const folder = join(root, "packages/core/src", from);
    mkdirSync(folder, { recursive: true });
    for (const to of LAYERS)
      writeFileSync(join(folder, `${to}.ts`), `import type { A } from "../${to}/a.ts";\n\nexport type B = A;\n`);
  }
  const biome = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");
  const flags = ["lint", "--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { stdout } = spawnSync(process.execPath, [biome, ...flags], { cwd: root, encoding: "utf8" });
  const refused = [...stdout.matchAll(/noRestrictedImports,file=.*src\/(\w+\/\w+)\.ts/g)].map(([, pair]) => pair);
  const backwards = LAYERS.flatMap((from, at) => LAYERS.slice(at + 1).map((to) => `${from}/${to}`));
  expect(refused.sort()).toEqual(backwards.sort());
});
