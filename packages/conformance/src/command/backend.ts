import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { listDevices } from "@halyard/core";
import { resolve } from "import-meta-resolve";

/** Imports a file, or a package as a module in the current directory would find it. */
export async function importFromHere(specifier: string): Promise<void> {
  try {
    const isFile = statSync(specifier, { throwIfNoEntry: false })?.isFile();
    await import(isFile ? pathToFileURL(specifier).href : resolve(specifier, pathToFileURL("./").href));
  } catch (cause) {
    throw new Error(`cannot import ${specifier}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

/** Imports the module, and names the first device that it adds. */
export async function firstDeviceOf(specifier: string): Promise<string> {
  const before = await listDevices();
  const known = new Set([...before.devices, ...before.unavailable].map(({ platform }) => platform));
  await importFromHere(specifier);
  const { devices, unavailable } = await listDevices();
  const added = devices.filter(({ platform }) => !known.has(platform));
  const platforms = [...new Set(added.map(({ platform }) => platform))];
  if (platforms.length > 1) throw new Error(`${specifier} adds ${platforms.join(" and ")}; choose one with --device`);
  if (added[0] !== undefined) return added[0].name;
  const missing = unavailable.find(({ platform }) => !known.has(platform));
  if (missing !== undefined) throw new Error(`${missing.platform} has no device: ${missing.reason}`);
  throw new Error(`${specifier} registers no new platform; a backend calls registerPlatform when it is imported`);
}
