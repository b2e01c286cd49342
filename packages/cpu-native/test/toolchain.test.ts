import { chmodSync, readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findCompilers } from "../src/toolchain/compiler.ts";
import { newFolder, outputOf, UNAVAILABLE } from "./support/child.ts";

const FALLING_BACK = `
  await import("@halyard/cpu");
  const { unavailable } = await listDevices();
  const device = await openDevice();
  console.log(device.name, await incremented(device), await codeOf(openDevice("cpu-native")), unavailable[0].reason);`;
const FIRST_RESULT = `console.log(await incremented(await openDevice("cpu-native")));`;

test("without the addon, the import works, listDevices gives the remedy, and openDevice goes on to cpu", async () => {
  const output = await outputOf(FALLING_BACK, { HALYARD_CPU_NATIVE_ADDON: "/nonexistent/halyard-cpu.node" });
  expect(output).toMatch(/^cpu:0 1 UNAVAILABLE its addon has not been built.*(build\.js|Linux)/);
});

describe.skipIf(UNAVAILABLE)("with the addon", () => {
  /** A compiler that notes each of its runs, and is otherwise the real one. */
  function countingCompiler(name = "cc") {
    const [{ path, leadingArguments }] = findCompilers();
    const folder = newFolder();
    const [program, log] = [join(folder, name), join(folder, "runs")];
    writeFileSync(log, "");
    writeFileSync(program, `#!/bin/sh\nprintf x >>'${log}'\nexec '${path}' ${leadingArguments.join(" ")} "$@"\n`, {
      mode: 0o755,
    });
    return { program, runs: () => readFileSync(log).length };
  }

  test.each([
    ["no compiler on the PATH", { CC: "", PATH: "/nonexistent" }, /neither clang nor gcc.*Install one, or set CC/],
    ["a CC that is no program", { CC: "/nonexistent/cc" }, /CC is "\/nonexistent\/cc", which is no program/],
    ["a CC that is a shell line", { CC: "true; exit" }, /CC is "true; exit", which is no program/],
    ["a compiler that fails", { CC: `${process.execPath} --no-such-flag` }, /could not build.*Set CC to a working/s],
    ["no folder to build in", { TMPDIR: "/nonexistent" }, /TMPDIR/],
    ["lanes that the processor lacks", { HALYARD_CPU_NATIVE_LANES: "5" }, /LANES is "5", but this processor has/],
  ])("with %s, listDevices says so, and openDevice goes on to cpu", async (_, env, reason) => {
    const output = await outputOf(FALLING_BACK, env);
    expect(output).toMatch(/^cpu:0 1 UNAVAILABLE /);
    expect(output).toMatch(reason);
  });

  test("it ranks above cpu and a software GPU, and below a real GPU", async () => {
    const bestBeside = (kind) => `
      await import("@halyard/cpu");
      const { registerPlatform } = await import("@halyard/core/plugin");
      const { info } = await openDevice("cpu");
      registerPlatform({
        name: "double", priority: 9, contractVersion: 1,
        listDevices: async () => [{ ...info, kind: "${kind}" }],
        openDevice() { throw new (class extends Error {})(void console.log("the double first")); },
      });
      console.log((await openDevice()).name);`;
    expect(await outputOf(bestBeside("software-gpu"))).toBe("cpu-native:0");
    expect(await outputOf(bestBeside("gpu"))).toBe("the double first\ncpu-native:0");
  });

  test("a kernel is compiled once for each compiler, and again if its entry is damaged", async () => {
    const [compiler, cache] = [countingCompiler("my $(c) compiler"), newFolder()];
    const runsOf = async ({ program, runs }) => {
      const before = runs();
      expect(await outputOf(FIRST_RESULT, { CC: program, HALYARD_CPU_NATIVE_CACHE: cache })).toBe("1");
      return runs() - before;
    };
    const cold = await runsOf(compiler);
    expect(cold).toBeGreaterThan(0);
    // Two keys in 4,096 share a file, and then take turns in it.
    if (readdirSync(cache).length === cold) expect(await runsOf(compiler)).toBe(0);
    for (const name of readdirSync(cache)) truncateSync(join(cache, name), 1000);
    expect(await runsOf(compiler)).toBe(cold);
    expect(await runsOf(countingCompiler())).toBe(cold);
  });

  test("several processes can fill one cache at once, and leave no other file behind", async () => {
    const env = { HALYARD_CPU_NATIVE_CACHE: newFolder(), TMPDIR: newFolder() };
    expect(await Promise.all([1, 2, 3].map(() => outputOf(FIRST_RESULT, env)))).toEqual(["1", "1", "1"]);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test("a cache that cannot be written does no harm", async () => {
    const folder = newFolder();
    writeFileSync(join(folder, "file"), "");
    chmodSync(folder, 0o500);
    // Root can write in a read-only folder, but not below a file.
    const caches = [folder, join(folder, "file", "below")];
    const outputs = await Promise.all(
      caches.map((cache) => outputOf(FIRST_RESULT, { HALYARD_CPU_NATIVE_CACHE: cache })),
    );
    chmodSync(folder, 0o700);
    expect(outputs).toEqual(["1", "1"]);
  });
});
