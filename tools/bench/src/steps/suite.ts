import type { Suite } from "../harness/suite.ts";
import { checkedRows } from "./checked.ts";
import { profileRow } from "./decoder-step.ts";
import { millionReplays, replayRow, variedRow } from "./small-step.ts";

const PROCESSORS = ["cpu", "cpu-native"] as const;
const ALL = [...PROCESSORS, "webgpu"] as const;

/** What graphs save, and what profiles and checks cost. */
export const suite: Suite = {
  rows: [
    ...ALL.map((platform) => replayRow(platform, platform === "webgpu" ? 0.5 : 0.1)),
    ...PROCESSORS.map(variedRow),
    ...ALL.map(profileRow),
    ...ALL.flatMap(checkedRows),
  ],
  gauges: PROCESSORS.map(millionReplays),
};
