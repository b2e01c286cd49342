import { describe, expect, test } from "vitest";
import { registerDouble } from "../../core/test/doubles/backend.ts";
import { equal, rejectsCode, throwsCode } from "../src/harness/assert.ts";
import { fullName, topic } from "../src/harness/case.ts";
import { Session } from "../src/harness/session.ts";
import { conformanceCases, runConformance } from "../src/index.ts";

const device = registerDouble({ kernelDTypes: ["int32", "uint32", "float32"] });

async function verdicts(cases: Parameters<typeof topic>[1], options = {}) {
  const session = new Session({ device, ...options });
  const found = [];
  for (const entry of topic("trial", cases)) {
    const verdict = await session.run(entry);
    found.push(verdict.error?.message ?? verdict.reason ?? verdict.status);
  }
  await session.close();
  return found;
}

describe("a session", () => {
  test("names a hung case, and gives the next one a working device", async () => {
    const found = await verdicts(
      {
        hangs(t) {
          t.device.stream.enqueue(() => new Promise(() => {}));
          return t.device.synchronize();
        },
        works: (t) => t.device.synchronize(),
      },
      { timeoutMs: 1500 },
    );
    expect(found).toEqual(['"trial: hangs" did not finish within 1500 ms', "passed"]);
  });

  test("lets go of what a case made, and fails one that leaves memory or a failure behind", async () => {
    let opened: unknown;
    const found = await verdicts({
      async tidy(t) {
        t.hold(t.stream());
        t.buffer(8, await t.second());
        opened = (await t.open()).native;
      },
      leaks: (t) => void t.device.allocate(8),
      "leaks on the second device": async (t) => void (await t.second()).allocate(8),
      "leaves a failure": (t) => t.device.stream.enqueue(() => Promise.reject(new Error("left over"))),
      "comes after them"() {},
    });
    const leak = "the number of allocations left behind is 1, but should be 0";
    expect(found).toEqual(["passed", leak, leak, expect.stringContaining("left over"), "passed"]);
    expect(opened).toMatchObject({ calls: { close: 1 } });
  });

  test("says why it skips", async () => {
    const needing = (capability) => ({ needs: [capability], run() {} });
    const capabilities = ["kernels", "kernels:int64", "memory:pinned", "wrapBuffer", "wrapEvent"];
    const found = await verdicts({
      ...Object.fromEntries(capabilities.map((each) => [each, needing(each)])),
      "by itself": (t) => t.skip("its own reason"),
    });
    expect(found).toEqual([
      "passed",
      `${device}:0 runs no kernels on int64`,
      `${device}:0 has no pinned memory`,
      "passed",
      `${device}:0 has no native handles for wrapEvent`,
      "its own reason",
    ]);
  });

  test("gives a case random numbers that depend on the seed and its name alone", async () => {
    const draw = (t) => t.skip(String(t.random.uint32()));
    const [first, second] = await verdicts({ a: draw, b: draw });
    expect(first).not.toBe(second);
    expect(await verdicts({ b: draw })).toEqual([second]);
    expect(await verdicts({ b: draw }, { seed: 2 })).not.toEqual([second]);
  });
});

describe("runConformance", () => {
  test.for([
    [undefined, "INVALID_ARGUMENT", /options.device/],
    [{ device, seed: 1.5 }, "INVALID_ARGUMENT", /seed .* 1.5/],
    [{ device, timeoutMs: 0 }, "INVALID_ARGUMENT", /timeout .* 0/],
    [{ device, filter: "no such case" }, "INVALID_ARGUMENT", /topics are: bytes, /],
    [{ device: "absent" }, "UNAVAILABLE", /absent/],
    [{ device, secondDevice: "absent" }, "UNAVAILABLE", /absent/],
  ])("rejects %j", async ([options, code, message]) => {
    await expect(runConformance(options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  });

  test("reports each case as it ends", async () => {
    const seen = [];
    const report = await runConformance({ device, filter: /^arguments/g, onResult: (...args) => seen.push(args) });
    const total = conformanceCases.filter(({ topic }) => topic === "arguments").length;
    expect(report).toMatchObject({ device: { platform: device }, seed: 1, passed: total, failed: 0, skipped: 0 });
    expect(seen).toEqual(report.results.map((result, index) => [result, index + 1, total]));
  });
});

test("no two cases have one name", () => {
  expect(new Set(conformanceCases.map(fullName)).size).toBe(conformanceCases.length);
});

test("the assertions fail where they should", async () => {
  expect(() => equal([[1, -0]], [Float32Array.of(1, 0)], "x")).toThrow("x[0][1] is -0, but should be 0");
  expect(() => equal([1], [1, 2], "x")).toThrow("x has 1 elements, but should have 2");
  expect(() => equal(1n, 1, "x")).toThrow("x is 1n, but should be 1");
  expect(() => throwsCode("DISPOSED", () => {})).toThrow("nothing was thrown");
  expect(() => throwsCode("DISPOSED", () => BigInt(0.5))).toThrow("expected DISPOSED, but got RangeError");
  await expect(rejectsCode("DISPOSED", Promise.resolve())).rejects.toThrow("the promise resolved");
  await expect(rejectsCode("DISPOSED", runConformance({}))).rejects.toThrow("but got INVALID_ARGUMENT");
  await expect(rejectsCode("INVALID_ARGUMENT", runConformance({}), 42)).rejects.toThrow("mentions 42");
});
