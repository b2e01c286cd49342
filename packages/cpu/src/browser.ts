import { registerPlatform } from "@halyard/core/plugin";
import { browserHost } from "./host/browser.ts";
import { cpuPlatform } from "./platform.ts";

export type { CpuSource } from "./options.ts";

registerPlatform(cpuPlatform(browserHost));
