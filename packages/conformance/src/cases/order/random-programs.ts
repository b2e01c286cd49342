import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { RandomProgram } from "../../model/random-program.ts";

function program(deviceCount: 1 | 2, streams: number, failures: boolean) {
  return async (t: CaseContext) => {
    const devices = deviceCount === 1 ? [t.device] : [t.device, await t.second()];
    await t.own(new RandomProgram({ devices, streams, random: t.random, failures })).run(1500);
  };
}

export const randomProgramCases = topic("random programs", {
  "one stream follows the sequential model": program(1, 1, false),
  "four streams follow the sequential model": program(1, 4, false),
  "six streams of two devices follow the sequential model": program(2, 6, false),
  "no read gives what a failed command should have written": program(2, 6, true),
});
