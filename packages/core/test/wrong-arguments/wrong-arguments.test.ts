import * as core from "@halyard/core";
import * as language from "@halyard/core/kernel";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openDouble } from "../doubles/backend.ts";
import { type Call, languageCalls, runtimeCalls } from "./calls.ts";
import { substitutions, unusable } from "./parameters.ts";

const { HalyardError, Tensor } = core;
const open = () => openDouble({ delay: undefined, limits: { maxBufferBytes: 2 ** 20, maxImageSide: 64 } });

const anyValue = fc.anything({ withBigInt: true, withNullPrototype: true, withSparseArray: true, maxDepth: 2 });
const RANDOM_JUNK = fc.sample(anyValue, { seed: 1, numRuns: 25 });

function publicObjects(device: core.Device): object[] {
  const image = device.createImage({ width: 1, height: 1, format: "r32float" });
  return [device.allocate(16), image, Tensor.zeros([2, 2], { device }), device.createStream(), device.stream.record()];
}

/** What JavaScript callers get wrong: other types, edges of numbers, and Halyard's objects in the wrong state. */
async function junk(device: core.Device): Promise<unknown[]> {
  const closed = await open();
  const disposed = publicObjects(device);
  for (const each of disposed) each.dispose();
  const detached = new Float32Array(4);
  structuredClone(detached.buffer, { transfer: [detached.buffer] });
  const dead = [closed, ...publicObjects(closed), ...disposed, detached];
  for (const each of dead) unusable.add(each);
  await closed.close();
  const cycle: unknown[] = [];
  cycle.push(cycle);
  return [
    ...[
      undefined,
      null,
      true,
      0,
      -1,
      1.5,
      2 ** 31,
      2 ** 53,
      Number.NaN,
      Infinity,
      8n,
      "",
      "8",
      "__proto__",
      "toString",
    ],
    ...[Symbol("junk"), () => {}, [], [[]], [-1], new Array(2), cycle, {}, Object.create(null), new Date(0), new Map()],
    ...[new ArrayBuffer(16), new Uint8Array(3), new DataView(new ArrayBuffer(16)), { length: 2 }, Promise.resolve()],
    ...[device, ...publicObjects(device), ...publicObjects(await open()), ...dead],
    ...RANDOM_JUNK,
  ];
}

/** Lets go of whatever a call made, and says how it ended. */
async function attempt({ run }: Call, args: unknown[]) {
  let result: unknown;
  let thrown = true;
  try {
    result = run(...args);
    thrown = false;
    const promised = result instanceof Promise;
    result = await result;
    await (result instanceof core.Device ? result.close() : result?.unmap?.());
    return { promised };
  } catch (error) {
    return { promised: !thrown, failed: true, error };
  }
}

const callsOf = (device: core.Device) => ({ ...runtimeCalls(device), ...languageCalls() });
const NAMES = Object.keys(callsOf(await open()));

describe("wrong arguments give a HalyardError, and the device still works", { timeout: 60_000 }, () => {
  test.for(NAMES)("%s", async (name) => {
    const device = await open();
    const call = callsOf(device)[name];
    const right = await attempt(call, call.parameters.valid);
    if (right.error?.code !== "UNSUPPORTED") expect(right.error).toBeUndefined();

    const complaints = [];
    for (const [index, value] of (await junk(device)).entries()) {
      for (const { path, value: args, surelyWrong } of substitutions(call.parameters, value)) {
        const before = device.memoryStats().liveAllocations;
        const { promised, failed, error } = await attempt(call, args);
        const complain = (problem: string) => complaints.push({ problem, path, junk: index, value });
        if (!failed && surelyWrong) complain("it was accepted");
        if (failed && !(error instanceof HalyardError)) complain(`it gave ${error}`);
        if (failed && promised !== right.promised) complain("it threw, where it should reject");
        if (failed && device.memoryStats().liveAllocations !== before) complain("it changed what is allocated");
      }
    }
    expect(complaints).toEqual([]);

    await device.synchronize();
    const cast = Tensor.from([1.5, 2.5], { device }).astype("int32");
    expect(await cast.toArray()).toEqual([1, 2]);
    await device.close();
    expect(device.native.breaches).toEqual([]);
  });
});

const MADE_BY_METHODS = [
  "CommandGraph",
  "Device",
  "DeviceBuffer",
  "DeviceEvent",
  "DeviceImage",
  "Stream",
  "Tensor",
  "Value",
];

test("the table has every public function that takes an argument", () => {
  const functionsOf = (prefix: string, holder: object) =>
    Object.entries(Object.getOwnPropertyDescriptors(holder))
      .filter(([name, { value }]) => typeof value === "function" && value.length > 0 && name !== "constructor")
      .map(([name]) => prefix + name);
  const members = Object.entries(core).flatMap(([name, { prototype }]) => functionsOf(`${name}.`, prototype ?? {}));
  const all = [...functionsOf("", { ...core, ...language }), ...functionsOf("Tensor.", Tensor), ...members];
  // Errors are constructed with no check.
  expect(all.filter((name) => !NAMES.includes(name)).sort()).toEqual([...MADE_BY_METHODS, "HalyardError"].sort());
});

test.each(MADE_BY_METHODS)("new %s() says what makes one", (name) => {
  const Class = { ...core, ...language }[name];
  expect(() => new Class([1])).toThrow(
    expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringContaining("made by") }),
  );
});
