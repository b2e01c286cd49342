/**
 * Runs `work`, and gives an upper bound on the bytes that it added to the process's resident memory at its peak. A copy
 * in native code is hidden from JavaScript, but shows here.
 */
export async function withPeakGrowth<Result>(work: () => Promise<Result>) {
  const before = process.memoryUsage.rss();
  const result = await work();
  return { result, grownBytes: process.resourceUsage().maxRSS * 1024 - before };
}
