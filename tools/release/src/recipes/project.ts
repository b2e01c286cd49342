import { cpSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { Sandbox } from "../installs/sandbox.ts";
import { run } from "../run.ts";
import { ROOT } from "../workspace.ts";

const PACKAGES = ["core", "cpu", "cpu-native", "webgpu"];

/** Copies examples/recipes into the sandbox, installs it with tarballs of the built checkout, and gives its folder. */
export async function installRecipes(sandbox: Sandbox): Promise<string> {
  const project = sandbox.createProject("recipes", {});
  const filter = (path: string) => !["node_modules", "dist"].includes(basename(path));
  cpSync(join(ROOT, "examples/recipes"), project, { recursive: true, filter });

  const filters = PACKAGES.map((name) => `--filter=@halyard/${name}`);
  const pack = ["pack", "--config.ignore-scripts=true", "--pack-destination", project];
  await run("pnpm", [...filters, ...pack], { cwd: ROOT });

  const tarballs = readdirSync(project).filter((name) => name.endsWith(".tgz"));
  await run("npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", ...tarballs], { cwd: project });
  return project;
}
