// The platforms of this process. They live under a global symbol, so that every copy of core sees the same ones.

import { version } from "../../../package.json";
import { checkMethods, invalid } from "../../base/checks.ts";
import { HalyardError } from "../../base/error.ts";
import { CONTRACT_VERSION, type Platform } from "../../contract/platform.ts";

/** Its shape is shared by all versions of core, and may only grow. */
export interface Registration {
  readonly platform: Platform;
  /** The version of the copy of core that took it. */
  readonly coreVersion: string;
}

const REGISTRY = Symbol.for("halyard.platforms");
const NAME = /^[a-z][a-z0-9-]*$/;

/** In order of priority. */
export function registrations(): Registration[] {
  const holder = globalThis as { [REGISTRY]?: Registration[] };
  holder[REGISTRY] ??= [];
  return holder[REGISTRY];
}

export function namesOf(platform: Platform): readonly string[] {
  return [platform.name, ...(platform.aliases ?? [])];
}

/** Why this copy of core cannot drive a platform that another copy took, if it cannot. */
export function contractClash({ platform, coreVersion }: Registration): string | undefined {
  if (platform.contractVersion === CONTRACT_VERSION) return undefined;
  return (
    `it was registered with @halyard/core ${coreVersion} (plugin contract ${platform.contractVersion}), and this is ` +
    `@halyard/core ${version} (plugin contract ${CONTRACT_VERSION}); install a single copy of @halyard/core`
  );
}

/** Makes a platform's devices available. Throws INVALID_ARGUMENT, naming the cause, for one that is malformed. */
export function registerPlatform(platform: Platform): void {
  if (typeof platform !== "object" || platform === null) throw invalid("platform", "an object", platform);
  const { name, aliases = [], priority = 0, contractVersion, packageName } = platform;
  if (!Array.isArray(aliases)) throw invalid("a platform's aliases", "an array", aliases);
  for (const each of namesOf(platform)) {
    if (typeof each !== "string" || !NAME.test(each)) {
      throw invalid("a platform's name or alias", "lower-case letters, digits and dashes", each);
    }
  }
  if (contractVersion !== CONTRACT_VERSION) {
    const expected = `${CONTRACT_VERSION}, the plugin contract of @halyard/core ${version} (update the older of the two)`;
    throw invalid(`the contractVersion of the platform ${name}`, expected, contractVersion);
  }
  if (!Number.isFinite(priority)) throw invalid(`the priority of the platform ${name}`, "a number", priority);
  checkMethods(platform, ["listDevices", "openDevice"], `the platform ${name}`);

  const all = registrations();
  for (const { platform: other } of all) {
    const taken = namesOf(platform).find((each) => namesOf(other).includes(each));
    if (taken === undefined) continue;
    if (other.name === name && packageName !== undefined && other.packageName === packageName) return;
    const holder = other.packageName === undefined ? other.name : `${other.name}, from ${other.packageName}`;
    throw new HalyardError("INVALID_ARGUMENT", `the name "${taken}" is already taken by the platform ${holder}`);
  }
  all.push({ platform, coreVersion: version });
  all.sort((a, b) => (b.platform.priority ?? 0) - (a.platform.priority ?? 0));
}
