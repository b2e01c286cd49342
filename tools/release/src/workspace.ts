import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The repository's root. */
export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** A folder that git ignores, from which every published package can be imported. */
export const SCRATCH = join(ROOT, "tools/release/build");

/** The fields of a package.json that the checks read. */
export interface Manifest {
  name: string;
  version: string;
  private?: boolean;
  exports: Record<string, unknown>;
}

/** The file `name` of each folder in `parent` that has one, as paths from `root`. */
export function filesInEach(parent: string, name: string, root: string = ROOT): string[] {
  return readdirSync(join(root, parent))
    .map((folder) => `${parent}/${folder}/${name}`)
    .filter((path) => existsSync(join(root, path)));
}

/** The packages that a release publishes. */
export const PUBLISHED: readonly Manifest[] = filesInEach("packages", "package.json")
  .map((path): Manifest => JSON.parse(readFileSync(join(ROOT, path), "utf8")))
  .filter((manifest) => !manifest.private);

/** Every module that users can import, such as "@halyard/core/kernel". */
export const ENTRY_POINTS: readonly string[] = PUBLISHED.flatMap(({ name, exports }) =>
  Object.keys(exports)
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => name + subpath.slice(1)),
);
