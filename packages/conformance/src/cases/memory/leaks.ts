import { type Device, Tensor } from "@halyard/core";
import { check, equal } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { expectBytes, MIB, ramp, sleep } from "../../harness/probes.ts";

/** Methods, because a minifier keeps their names, and so the stacks can be searched for them. */
const careless = {
  forgetBuffer(device: Device): void {
    device.stream.fill(device.allocate(1234, { label: "forgotten" }), 1);
  },
  forgetTensor(device: Device): void {
    Tensor.zeros([5], { device });
  },
  keepOnlyAView(device: Device) {
    const owner = device.allocate(16);
    device.stream.write(owner, ramp(16));
    return owner.subBuffer(12);
  },
};

/** Brings on a full collection. Large untouched arrays do so in every engine, with no flag. */
async function collectGarbage(t: CaseContext): Promise<void> {
  let collected = false;
  const registry = new FinalizationRegistry(() => {
    collected = true;
  });
  registry.register({}, undefined);
  for (let round = 0; round < 100 && !collected; round++) {
    Array.from({ length: 4 }, () => new ArrayBuffer(32 * MIB));
    await sleep(1);
  }
  // Naming the registry here also keeps it alive through the loop.
  registry.unregister(registry);
  if (!collected) t.skip("the garbage collector could not be made to run");
}

function captureWarnings(t: CaseContext): string[] {
  const { warn } = console;
  const warnings: string[] = [];
  console.warn = (...parts) => warnings.push(parts.join(" "));
  t.own({ [Symbol.dispose]: () => Object.assign(console, { warn }) });
  return warnings;
}

export const leakCases = topic("leaks", {
  async "trackLeaks lists a forgotten buffer with its size and allocating line"(t) {
    captureWarnings(t);
    const device = await t.open({ trackLeaks: true });
    device.allocate(99).dispose();
    careless.forgetBuffer(device);
    careless.forgetTensor(device);
    const listed = device.liveAllocations().sort((a, b) => b.byteLength - a.byteLength);
    const sizes = listed.map(({ byteLength }) => byteLength);
    equal([sizes, listed[0]?.label], [[1234, 20], "forgotten"], "[the sizes, the label]");
    for (const [index, name] of ["forgetBuffer", "forgetTensor"].entries()) {
      const stack = listed[index]?.stack ?? "";
      check(stack.trim().split("\n", 1).join().includes(name), `the stack starts in ${name}:\n${stack}`);
    }
    await device.close();
  },

  async "the collector frees an owner that nothing reaches, and trackLeaks says where it was made"(t) {
    const warnings = captureWarnings(t);
    const device = await t.open({ trackLeaks: true });
    careless.forgetBuffer(device);
    await device.synchronize();
    // A collection that was under way before the buffer became garbage may miss it.
    for (let round = 0; round < 20 && device.memoryStats().liveAllocations > 0; round++) await collectGarbage(t);
    equal(device.memoryStats().liveAllocations, 0, "liveAllocations after 20 collections");
    device.trim();
    equal(device.memoryStats().reservedBytes, 0, "reservedBytes");
    check(/1234[\s\S]*forgetBuffer/.test(warnings.join()), `a warning gives the size and the line: ${warnings}`);
  },

  async "a view keeps its owner from the collector"(t) {
    const device = await t.open();
    const view = careless.keepOnlyAView(device);
    await device.synchronize();
    await collectGarbage(t);
    device.stream.fill(device.allocate(16), 0xee);
    await expectBytes(view, [12, 13, 14, 15]);
  },
});
