import { listDevices, openDevice } from "@halyard/core";
import { registerPlatform } from "@halyard/core/plugin";
import { beforeEach, describe, expect, test } from "vitest";
import { doublePlatform } from "./doubles/backend.ts";

const REGISTRY = Symbol.for("halyard.platforms");

beforeEach(() => {
  delete globalThis[REGISTRY];
});

function register(name, kind, more = {}) {
  const double = doublePlatform(name);
  const listDevices = async () => (await double.listDevices()).map((description) => ({ ...description, kind }));
  registerPlatform({ ...double, listDevices, ...more });
}

const refusal = (code, text) => expect.objectContaining({ code, message: expect.stringMatching(text) });
const failing = (message) => async () => {
  throw new Error(message);
};

describe("opening by name", () => {
  test("takes an alias, an index and any letter case, and gives independent devices", async () => {
    register("abacus", "cpu", { aliases: ["beads"] });
    const devices = await Promise.all(["abacus", "ABACUS:0", "Beads"].map((name) => openDevice(name)));
    expect(devices.map(({ name }) => name)).toEqual(["abacus:0", "abacus:0", "abacus:0"]);
    expect(new Set(devices.map(({ native }) => native)).size).toBe(3);
  });

  test("never falls back, and says what there is", async () => {
    await expect(openDevice()).rejects.toEqual(refusal("UNAVAILABLE", "when it is imported"));
    register("abacus", "cpu");
    register("loom", "gpu", { listDevices: failing("install the loom driver") });
    await expect(openDevice("loom")).rejects.toEqual(refusal("UNAVAILABLE", "install the loom driver"));
    await expect(openDevice("abacus:1")).rejects.toEqual(refusal("UNAVAILABLE", "has abacus:0"));
    for (const name of ["slide-rule", "", "abacus:x", "abacus:-1"]) {
      await expect(openDevice(name)).rejects.toEqual(refusal("UNAVAILABLE", "platforms are abacus, loom"));
    }
  });

  test("adopts a native device without listing, or says that the platform cannot", async () => {
    register("abacus", "cpu");
    const adoptDevice = async (native, request) =>
      Object.assign(await doublePlatform("loom").openDevice(request), { native });
    register("loom", "gpu", { listDevices: failing("none found"), adoptDevice });
    expect((await openDevice("loom", { native: "mine" })).native).toBe("mine");
    await expect(openDevice("abacus", { native: "mine" })).rejects.toEqual(refusal("UNSUPPORTED", "adopts no"));
    await expect(openDevice(undefined, { native: "mine" })).rejects.toEqual(refusal("INVALID_ARGUMENT", "name"));
  });
});

test("with no name, a gpu beats the cpu, which beats a software gpu; priority breaks ties", async () => {
  const best = async () => (await openDevice()).name;
  register("soft", "software-gpu", { priority: 9 });
  expect(await best()).toBe("soft:0");
  register("host", "cpu");
  expect(await best()).toBe("host:0");
  register("low", "gpu", { priority: -1 });
  expect(await best()).toBe("low:0");
  register("high", "gpu", { priority: 1 });
  expect(await best()).toBe("high:0");
  register("busy", "gpu", { priority: 2, openDevice: failing("in use") });
  expect(await best()).toBe("high:0");
});

test("a platform whose listing throws, is empty or is malformed does not hide the others", async () => {
  register("broken", "gpu", { listDevices: failing("no driver") });
  register("empty", "gpu", { listDevices: async () => [] });
  register("odd", "tpu");
  register("abacus", "cpu");
  const { devices, unavailable } = await listDevices();
  expect(devices.map(({ name }) => name)).toEqual(["abacus:0"]);
  expect(unavailable).toEqual([
    { platform: "broken", reason: "no driver" },
    { platform: "empty", reason: "it has no devices" },
    { platform: "odd", reason: expect.stringContaining("kind") },
  ]);
});

describe("a malformed plugin", () => {
  test.each([
    [{ openDevice: undefined }, "loom has no method openDevice"],
    [{ contractVersion: 2 }, /contractVersion of the platform loom must be 1.*but is 2/],
    [{ name: "abacus" }, '"abacus" is already taken'],
    [{ aliases: ["beads"] }, '"beads" is already taken by the platform abacus'],
    [{ name: "Loom:1" }, "lower-case"],
    [{ priority: "high" }, "priority"],
  ])("%o is refused at registration", async (fault, text) => {
    register("abacus", "cpu", { aliases: ["beads"] });
    expect(() => register("loom", "gpu", fault)).toThrow(refusal("INVALID_ARGUMENT", text));
    expect((await listDevices()).devices).toHaveLength(1);
  });

  test.each([
    [() => ({ allocate: undefined }), "DeviceImpl has no method allocate"],
    [() => ({ compile: undefined }), "no method compile"],
    [(impl) => ({ description: { ...impl.description, limits: {} } }), "limits.maxBufferBytes"],
    [() => ({ createStream: () => ({ write() {}, read() {}, dispose() {} }) }), "no method copy, fill, record, launch"],
  ])("with a gap in its device is refused at opening, and closed (%#)", async (fault, text) => {
    const impl = await doublePlatform("loom").openDevice({});
    register("loom", "gpu", { openDevice: async () => Object.assign(impl, fault(impl)) });
    await expect(openDevice("loom")).rejects.toEqual(refusal("INVALID_ARGUMENT", text));
    expect(impl.calls.close).toBe(1);
  });
});

test("a second copy of a backend's package is passed over", async () => {
  register("abacus", "cpu", { packageName: "abacus-plugin" });
  register("abacus", "gpu", { packageName: "abacus-plugin" });
  expect((await listDevices()).devices.map(({ kind }) => kind)).toEqual(["cpu"]);
});

test("a platform that a core of another contract took is unavailable, naming both versions", async () => {
  globalThis[REGISTRY] = [{ platform: { ...doublePlatform("loom"), contractVersion: 7 }, coreVersion: "9.0.0" }];
  await expect(openDevice("loom")).rejects.toEqual(
    refusal("UNAVAILABLE", /core 9\.0\.0 .*contract 7.*core \d.*contract 1/),
  );
});
