import { onCpu, plain } from "../cpu/contenders.ts";
import { MEGA } from "../harness/data.ts";
import { type Contender, HALYARD, type Row, speedAtLeast, timeAtMost } from "../harness/suite.ts";

const CYCLES = 10_000;
const NEW_ARRAY = "new Uint8Array(4096)";
const FEW_LIVE = "with 100 live";

/** Gives the cycles done, and the buffers that they left behind. */
function allocateAndDispose(byteLength: number, liveBuffers = 0): Contender {
  const contender = onCpu((device) => {
    const live = Array.from({ length: liveBuffers }, () => device.allocate(byteLength));
    let allocatedBytes = 0;
    return {
      run() {
        allocatedBytes = 0;
        for (let cycle = 0; cycle < CYCLES; cycle++) {
          const buffer = device.allocate(byteLength);
          allocatedBytes += buffer.byteLength;
          buffer.dispose();
        }
      },
      result: () => [allocatedBytes / byteLength, device.memoryStats().liveAllocations - live.length],
    };
  });
  return Object.assign(async () => ({ ...(await contender()), threads: 1 }), { setUp: contender.setUp });
}

const newArrays = plain(() => () => {
  let allocatedBytes = 0;
  for (let cycle = 0; cycle < CYCLES; cycle++) allocatedBytes += new Uint8Array(4096).byteLength;
  return [allocatedBytes / 4096, 0];
});

const common = { operations: CYCLES, expected: () => ({ values: [CYCLES, 0] }) };

/** The cost of an allocation that the cache serves. */
export const allocationRows: readonly Row[] = [
  ...Object.entries({ "4 KiB": 4096, "1 MiB": MEGA }).map(([size, byteLength]) => ({
    ...common,
    name: `allocate-${size.replace(" ", "").toLowerCase()}`,
    title: `Allocate and dispose ${size}`,
    contenders: { [HALYARD]: allocateAndDispose(byteLength), [NEW_ARRAY]: newArrays },
    targets: [speedAtLeast(4, NEW_ARRAY)],
  })),
  {
    ...common,
    name: "allocate-crowded",
    title: "Allocate and dispose 4 KiB, with 100,000 live",
    contenders: { [HALYARD]: allocateAndDispose(4096, 100_000), [FEW_LIVE]: allocateAndDispose(4096, 100) },
    targets: [timeAtMost(2, FEW_LIVE)],
  },
];
