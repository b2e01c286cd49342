// Runs the latest job on each device, and compares the results.

import { type Job, Runner } from "./runner.ts";
import { find } from "./view/dom.ts";
import { showComparing, showVerdict } from "./view/verdict.ts";

const runners = (["cpu", "webgpu"] as const).map((platform) => new Runner(platform, () => void enqueue(true)));
let wanted: Job | undefined;
let queue = Promise.resolve();
let latestTurn = 0;

/** Devices take turns, so that neither disturbs the other's time. A turn that a later one supersedes is skipped. */
function enqueue(showsWork: boolean): Promise<void> {
  const job = wanted;
  if (job === undefined) return queue;
  const turn = ++latestTurn;
  if (showsWork) {
    find("#results").ariaBusy = "true";
    for (const runner of runners) runner.expect(job);
    showComparing();
  }
  queue = queue.then(async () => {
    const results: (Uint8ClampedArray | undefined)[] = [];
    for (const runner of runners) results.push(await runner.run(job, () => job === wanted));
    if (turn !== latestTurn || runners.some((runner) => runner.isOpening)) return;
    showVerdict(results);
    find("#results").ariaBusy = "false";
  });
  return queue;
}

/** Resolves once the job is shown or superseded. The picture of the job before is not used after this call. */
export function compare(job: Job): Promise<void> {
  wanted = job;
  if (!job.continues) for (const runner of runners) void runner.open();
  return enqueue(!job.continues);
}
