// What was written against the released commit still works with today's packages.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LIFTED_REFUSALS } from "../../src/compatibility/expected-failures.ts";
import { fullName, regressions, runKit } from "../../src/compatibility/kit.ts";
import { buildReleased, RELEASED, RELEASED_COMMIT, unpack } from "../../src/compatibility/released.ts";
import { checkOutput } from "../../src/pages/output.ts";
import { userPagesIn } from "../../src/pages/page.ts";
import { runProgram, writePrograms } from "../../src/pages/programs.ts";
import { createProgram, loadProject, typeErrors } from "../../src/typescript.ts";
import { ROOT, SCRATCH } from "../../src/workspace.ts";
import { CURRENT_BACKENDS, RELEASED_BACKENDS } from "./backends.ts";

const BUILT = ["packages/conformance", "packages/cpu", "examples/plugin-opencl"];
await unpack(RELEASED_COMMIT, RELEASED);
await Promise.all(BUILT.map(buildReleased));

const kitIn = (root) => join(root, "packages/conformance/bin/halyard-conformance.js");
const { conformanceCases } = await import(join(RELEASED, "packages/conformance/dist/index.js"));
const releasedCases = new Set(conformanceCases.map(fullName));

// One at a time, as some of the kit's cases measure time.
describe.each([
  { kit: "released", root: RELEASED, age: "current", backends: CURRENT_BACKENDS, failures: LIFTED_REFUSALS },
  { kit: "current", root: ROOT, age: "released", backends: RELEASED_BACKENDS, failures: [] },
])("kits", ({ kit, root, age, backends, failures }) => {
  test.for(Object.entries(backends))(`the ${kit} kit passes on the ${age} %s`, async ([, backend], { skip }) => {
    if (backend.missing !== undefined && process.env.CI) throw new Error(`it cannot run in CI: ${backend.missing}`);
    skip(backend.missing !== undefined, backend.missing);
    await backend.prepare?.();
    const { results } = await runKit(kitIn(root), backend);
    expect(regressions(results, { skips: backend.skips, releasedCases, failures })).toEqual([]);
  });
});

describe("the released source", () => {
  test.each([...BUILT, "examples/plugin-minimal"])("of %s type-checks", (folder) => {
    expect(typeErrors(loadProject(join(RELEASED, folder)))).toBe("");
  });
});

describe("the released manual", () => {
  const examples = writePrograms(RELEASED, userPagesIn(RELEASED), join(SCRATCH, "released-pages"));

  test("type-checks", () => {
    expect(examples).not.toEqual([]);
    expect(typeErrors(createProgram(examples.map(({ file }) => file)))).toBe("");
  });

  test.concurrent.each(examples.filter(({ runs }) => runs))("$page, line $line, prints what it says", async (each) => {
    checkOutput(each.code, await runProgram(each));
  });
});

describe("a planted break is found", () => {
  test("in a method of core", async () => {
    const { cpu } = CURRENT_BACKENDS;
    const planted = ["--import", join(import.meta.dirname, "planted-break.js"), "--filter", "tensors:"];
    const { results } = await runKit(kitIn(RELEASED), { ...cpu, args: planted });
    expect(regressions(results, { skips: cpu.skips, releasedCases, failures: [] })).toContainEqual(
      expect.stringMatching(/^"tensors: .*" fails: /),
    );
  });

  test("in the declarations of the plugin contract", () => {
    const planted = join(RELEASED, "planted-break.ts");
    const requirement = "interface StreamImpl<T> { planted(): void }";
    writeFileSync(planted, `import "@halyard/core/plugin"; declare module "@halyard/core/plugin" { ${requirement} }`);
    expect(typeErrors(loadProject(join(RELEASED, "examples/plugin-opencl"), [planted]))).toMatch(
      /src\/stream\.ts.*\n?.*'planted' is missing/,
    );
  });
});
