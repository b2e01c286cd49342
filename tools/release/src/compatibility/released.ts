// The released commit, taken from git history and built over today's core.
//
// It is unpacked inside this package, with no node_modules of its own. So each "@halyard/…" that it imports resolves to
// today's package, and its other imports resolve to this package's devDependencies.

import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { run } from "../run.ts";
import { ROOT, SCRATCH } from "../workspace.ts";

/** Programs and plugins that were written against this commit must keep working. */
export const RELEASED_COMMIT = "ca9dc008ee182905eb9d5feeb604c200cac1ea7a";

/** Where the released commit is unpacked. */
export const RELEASED = join(SCRATCH, "released");

/** Writes the files of `commit` to `folder`, in place of what was there. */
export async function unpack(commit: string, folder: string, repository: string = ROOT): Promise<void> {
  await run("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: repository }).catch((cause) => {
    const remedy = "in a shallow clone, run `git fetch --unshallow`";
    throw new Error(`the check needs commit ${commit}, which ${repository} does not have: ${remedy}`, { cause });
  });
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const archive = join(folder, "source.tar");
  await run("git", ["archive", "--output", archive, commit], { cwd: repository });
  await run("tar", ["-xf", archive], { cwd: folder });
  rmSync(archive);
}

/** Builds a package of the released commit, given as a path from its root, with that commit's own settings. */
export async function buildReleased(folder: string): Promise<void> {
  await run(join(ROOT, "node_modules/.bin/tsup"), [], { cwd: join(RELEASED, folder) });
}
