import { chmodSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cached as cachedIn } from "../src/disk-cache.ts";

const cached = (key, compile) => cachedIn({ platform: "test", variable: "HALYARD_TEST_CACHE" }, key, compile);
let folder: string;
const compilerOf = (text: string) => vi.fn(async () => Buffer.from(text));

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "halyard-cache-"));
  vi.stubEnv("HALYARD_TEST_CACHE", folder);
});

afterEach(() => rmSync(folder, { recursive: true }));

test("a key is compiled once", async () => {
  const compile = compilerOf("code");
  await cached("key", compile);
  expect(String(await cached("key", compile))).toBe("code");
  expect(compile).toHaveBeenCalledTimes(1);
});

test("a file that was cut short is compiled again", async () => {
  const compile = compilerOf("code");
  await cached("key", compile);
  truncateSync(join(folder, readdirSync(folder)[0]), 34);
  expect(String(await cached("key", compile))).toBe("code");
  expect(compile).toHaveBeenCalledTimes(2);
});

test("keys that share a file never get each other's code", async () => {
  const keys = Array.from({ length: 200 }, (_, index) => `key ${index}`);
  for (const key of [...keys, ...keys]) expect(String(await cached(key, compilerOf(key)))).toBe(key);
  expect(readdirSync(folder).length).toBeLessThan(keys.length);
});

test("a folder that cannot be made costs only the compilation", async () => {
  writeFileSync(join(folder, "file"), "");
  vi.stubEnv("HALYARD_TEST_CACHE", join(folder, "file", "below"));
  expect(String(await cached("key", compilerOf("code")))).toBe("code");
});

test.skipIf(process.platform === "win32")("a folder that others can write is neither read nor written", async () => {
  await cached("key", compilerOf("planted"));
  chmodSync(folder, 0o777);
  expect(String(await cached("key", compilerOf("code")))).toBe("code");
  await cached("another key", compilerOf("code"));
  expect(readdirSync(folder)).toHaveLength(1);
});

test.skipIf(process.platform === "win32")("a new folder is the user's alone", async () => {
  vi.stubEnv("HALYARD_TEST_CACHE", join(folder, "new"));
  await cached("key", compilerOf("code"));
  expect(statSync(join(folder, "new")).mode & 0o777).toBe(0o700);
});
