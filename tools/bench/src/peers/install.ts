import { execSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";

/** The folder of the peers' manifest, as seen from dist/. It is no part of the workspace, whose install stays quick. */
export const PEERS = new URL("../peers/", import.meta.url);

const manifest = new URL("package.json", PEERS);
const lockfile = new URL("package-lock.json", PEERS);
const installedLockfile = new URL("node_modules/.installed-lock.json", PEERS);

/** Loads a package of the peers' manifest, installing them all first if they are missing or stale. */
export function requirePeer<Module>(name: string): Module {
  if (!existsSync(installedLockfile) || !readFileSync(installedLockfile).equals(readFileSync(lockfile))) {
    console.error("  Installing the peers into tools/bench/peers…");
    // The one optional dependency is gpu.js's `gl`, which needs a compiler and serves no row.
    execSync("npm ci --omit=optional --ignore-scripts --no-audit --no-fund", { cwd: PEERS, stdio: "pipe" });
    copyFileSync(lockfile, installedLockfile);
  }
  return createRequire(manifest)(name);
}

/** The pinned version of a package of the peers' manifest. */
export const peerVersion = (name: string): string => JSON.parse(readFileSync(manifest, "utf8")).dependencies[name];
