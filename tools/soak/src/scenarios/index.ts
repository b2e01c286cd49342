import type { Scenario } from "../scenario.ts";
import { commands, failures } from "./commands.ts";
import { cycles } from "./cycles.ts";
import { exhaustion } from "./exhaustion.ts";
import { loss } from "./loss.ts";

export const SCENARIOS: ReadonlyMap<string, Scenario> = new Map(
  Object.entries({ loss, exhaustion, cycles, failures, commands }),
);
