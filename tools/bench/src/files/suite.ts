import { rmSync } from "node:fs";
import { mkdtemp, readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Device, openDevice, Tensor } from "@halyard/core";
import "@halyard/cpu";
import { loadSafetensors, saveSafetensors, type TensorFile } from "@halyard/io";
import { MEGA } from "../harness/data.ts";
import { type Contender, type Expected, HALYARD, type Suite, timeAtMost } from "../harness/suite.ts";

const READ_FILE = "fs.readFile";
const SMALL_FILE = "a file of 100 MiB";
const TENSOR_MIB = 4;
const TENSOR_ELEMENTS = (TENSOR_MIB * MEGA) / 4;

/** Tensor `i` counts up from `i`, so the sum of its two ends tells that it arrived whole and in its place. */
const expectedOf = (mebibytes: number) => (): Expected => ({
  values: Array.from({ length: mebibytes / TENSOR_MIB }, (_, index) => 2 * index + TENSOR_ELEMENTS - 1),
});

/** A file in the page cache, which goes when the process does. */
async function writeModel(mebibytes: number): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "halyard-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  const count = mebibytes / TENSOR_MIB;
  await using device = await openDevice("cpu");
  const ramp = Tensor.from(
    Uint32Array.from({ length: TENSOR_ELEMENTS + count }, (_, index) => index),
    { device },
  );
  const layers = Array.from(
    { length: count },
    (_, index) => [`layer.${index}`, ramp.slice(0, index, index + TENSOR_ELEMENTS)] as const,
  );
  const path = join(folder, "model.safetensors");
  await saveSafetensors(path, new Map(layers));
  return path;
}

function endsOf(file: TensorFile): Promise<number[]> {
  const ends = async (tensor: Tensor) =>
    (await tensor.slice(0, 0, undefined, TENSOR_ELEMENTS - 1).read()) as Uint32Array;
  return Promise.all([...file.tensors.values()].map(async (tensor) => (await ends(tensor)).reduce((a, b) => a + b)));
}

/** Each load is onto a new device, so that it pays for fresh pages as `fs.readFile` does. */
const loading =
  (mebibytes: number): Contender =>
  async () => {
    const path = await writeModel(mebibytes);
    let device: Device | undefined;
    let file: TensorFile;
    let elapsedMs = 0;
    return {
      async run() {
        await device?.close();
        const start = performance.now();
        device = await openDevice("cpu");
        file = await loadSafetensors(path, { device });
        elapsedMs = performance.now() - start;
      },
      elapsedMs: () => elapsedMs,
      result: () => endsOf(file),
      expected: expectedOf(mebibytes),
    };
  };

const reading =
  (mebibytes: number): Contender =>
  async () => {
    const path = await writeModel(mebibytes);
    let bytes: Buffer;
    return {
      async run() {
        bytes = await readFile(path);
      },
      result: () =>
        Array.from({ length: mebibytes / TENSOR_MIB }, (_, index) => {
          const start = 8 + bytes.readUInt32LE(0) + index * TENSOR_MIB * MEGA;
          return bytes.readUInt32LE(start) + bytes.readUInt32LE(start + TENSOR_MIB * MEGA - 4);
        }),
    };
  };

/** How far the process's resident size peaks above its first size plus the tensors. Saving the file counts too. */
async function overheadMib(mebibytes: number): Promise<number> {
  const before = process.memoryUsage.rss();
  const path = await writeModel(mebibytes);
  await using device = await openDevice("cpu");
  const file = await loadSafetensors(path, { device });
  const overhead = (process.resourceUsage().maxRSS * 1024 - before) / MEGA - mebibytes;
  if (String(await endsOf(file)) !== String(expectedOf(mebibytes)().values)) throw new Error("the tensors are wrong");
  return overhead;
}

/** Loading safetensors files of 4 MiB tensors onto the cpu device. */
export const suite: Suite = {
  rows: [
    {
      name: "load",
      title: "Load 1 GiB of safetensors",
      contenders: { [HALYARD]: loading(1024), [READ_FILE]: reading(1024), [SMALL_FILE]: loading(100) },
      expected: expectedOf(1024),
      // The second is linear growth, with the margin that the growth suite allows.
      targets: [timeAtMost(1.2, READ_FILE), timeAtMost(15, SMALL_FILE)],
    },
  ],
  gauges: [1024, 2560].map((mebibytes) => ({
    name: `load-memory-${mebibytes}`,
    title: `Host memory beyond the tensors, loading ${mebibytes / 1024} GiB`,
    unit: "MiB",
    atMost: 128,
    measure: () => overheadMib(mebibytes),
  })),
};
