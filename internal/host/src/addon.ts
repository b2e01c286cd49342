// Finds the addon that native/common/build.js made.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { HalyardError } from "@halyard/core";

/** One package's addon. */
export interface AddonName {
  readonly packageUrl: URL;
  /** Its file's name, without the extension. */
  readonly name: string;
  /** What messages call it. */
  readonly title: string;
  /** The environment variable that names another file. */
  readonly variable: string;
  /** What to do instead, where it cannot be built for this system. */
  readonly remedy?: string | undefined;
}

/** Gives its exports. Throws UNAVAILABLE, with the remedy, where it was not built for this system. */
export function requireAddon({ packageUrl, name, title, variable, remedy }: AddonName): unknown {
  const inPackage = (path: string) => fileURLToPath(new URL(path, packageUrl));
  const system = `${process.platform}-${process.arch}`;
  const path = process.env[variable] || inPackage(`prebuilds/${system}/${name}.node`);
  try {
    return createRequire(packageUrl)(path);
  } catch (cause) {
    const reason = existsSync(path)
      ? `does not load (${(cause as Error).message})`
      : `has not been built for ${system}`;
    const build = `With a C++17 compiler installed, run: node ${inPackage("native/build.js")}`;
    throw new HalyardError("UNAVAILABLE", `${title} ${reason}. ${remedy ?? build}`, { cause });
  }
}
