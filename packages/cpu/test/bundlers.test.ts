import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { expect, test } from "vitest";
import { createProject, PRELUDE } from "./project.ts";

const MAIN = `${PRELUDE} openDevice("cpu").then(async (device) => console.log(await run(device), device.info.description));`;

test.each(["esm", "cjs"])("the workers survive a minified esbuild bundle for Node, as %s", async (format) => {
  const project = createProject();
  const outfile = join(project.root, format === "esm" ? "bundle.mjs" : "bundle.cjs");
  const entryPoints = [project.write("main.mjs", MAIN)];
  await esbuild.build({ entryPoints, outfile, format, platform: "node", bundle: true, minify: true, keepNames: true });
  expect(await project.node([outfile])).toMatch(/^3 .* on \d+ thread/);
});

const BROWSER_BUNDLERS = {
  esbuild: (entry, outfile) =>
    esbuild.build({ entryPoints: [entry], outfile, format: "esm", bundle: true, minify: true }),
  Vite: (input, outfile) =>
    vite.build({
      root: join(outfile, "../.."),
      configFile: false,
      logLevel: "error",
      build: { rollupOptions: { input, output: { entryFileNames: "bundle.mjs" } } },
    }),
};

// Node stands in for a page that is not isolated: it has all that such a page needs.
test.each(Object.keys(BROWSER_BUNDLERS))("a browser bundle by %s holds no Node code, and runs", async (bundler) => {
  const project = createProject();
  const outfile = join(project.root, "dist/bundle.mjs");
  await BROWSER_BUNDLERS[bundler](project.write("main.mjs", MAIN), outfile);
  expect(readFileSync(outfile, "utf8")).not.toMatch(/"node:|worker_threads|setImmediate/);
  expect(await project.node([outfile])).toMatch(/^3 .* not cross-origin isolated/);
});

test("a page with no workers runs work of unknown cost in large chunks", async () => {
  const project = createProject();
  const outfile = join(project.root, "dist/bundle.mjs");
  const body = `
    const device = await openDevice();
    const count = nativeKernel({ calls: output("int32") }, { cpu: "({ calls }) => { calls[0]++; }" });
    const calls = Tensor.zeros([1], { device, dtype: "int32" });
    device.stream.launch(count, [2 ** 20], { calls });
    console.log((await calls.read())[0]);`;
  await BROWSER_BUNDLERS.esbuild(project.write("main.mjs", PRELUDE + body), outfile);
  expect(Number(await project.node([outfile]))).toSatisfy((calls) => calls >= 64 && calls < 1000);
});
