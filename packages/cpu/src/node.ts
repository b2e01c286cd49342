import { registerPlatform } from "@halyard/core/plugin";
import { nodeHost } from "./host/node.ts";
import { cpuPlatform } from "./platform.ts";

export type { CpuSource } from "./options.ts";

registerPlatform(cpuPlatform(nodeHost));
