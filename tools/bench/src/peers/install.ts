import { execSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

/** The folder of the peers' manifest, as seen from dist/. It is no part of the workspace, whose install stays quick. */
export const PEERS = new URL("../peers/", import.meta.url);

const manifest = new URL("package.json", PEERS);
const lockfile = new URL("package-lock.json", PEERS);
const installedLockfile = new URL("node_modules/.installed-lock.json", PEERS);

/** Finds a package of the peers' manifest, installing them all first if they are missing or stale. */
function resolvePeer(name: string): string {
  if (!existsSync(installedLockfile) || !readFileSync(installedLockfile).equals(readFileSync(lockfile))) {
    console.error("  Installing the peers into tools/bench/peers…");
    // The optional dependencies serve no row. Without --force, llama.cpp's build for Linux would stop other systems.
    execSync("npm ci --force --omit=optional --ignore-scripts --no-audit --no-fund", { cwd: PEERS, stdio: "pipe" });
    copyFileSync(lockfile, installedLockfile);
  }
  return createRequire(manifest).resolve(name);
}

/** Loads a peer that is CommonJS. */
export const requirePeer = <Module>(name: string): Module => createRequire(manifest)(resolvePeer(name));

/** Loads a peer that is an ES module. */
export const importPeer = <Module>(name: string): Promise<Module> => import(pathToFileURL(resolvePeer(name)).href);

/** The pinned version of a package of the peers' manifest. */
export const peerVersion = (name: string): string => JSON.parse(readFileSync(manifest, "utf8")).dependencies[name];
