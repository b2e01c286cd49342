import { mkdtempSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cached } from "../src/kernels/cubin-cache.ts";

let folder: string;
const compilerOf = (text: string) => vi.fn(async () => Buffer.from(text));

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "halyard-cubins-"));
  vi.stubEnv("HALYARD_CUDA_CACHE", folder);
});

afterEach(() => rmSync(folder, { recursive: true }));

test("a key is compiled once", async () => {
  const compile = compilerOf("cubin");
  await cached("key", compile);
  expect(String(await cached("key", compile))).toBe("cubin");
  expect(compile).toHaveBeenCalledTimes(1);
});

test("a file that was cut short is compiled again", async () => {
  const compile = compilerOf("cubin");
  await cached("key", compile);
  truncateSync(join(folder, readdirSync(folder)[0]), 34);
  expect(String(await cached("key", compile))).toBe("cubin");
  expect(compile).toHaveBeenCalledTimes(2);
});

test("keys that share a file never get each other's cubin", async () => {
  const keys = Array.from({ length: 200 }, (_, index) => `key ${index}`);
  for (const key of [...keys, ...keys]) expect(String(await cached(key, compilerOf(key)))).toBe(key);
  expect(readdirSync(folder).length).toBeLessThan(keys.length);
});

test("a folder that cannot be made costs only the compilation", async () => {
  writeFileSync(join(folder, "file"), "");
  vi.stubEnv("HALYARD_CUDA_CACHE", join(folder, "file", "below"));
  expect(String(await cached("key", compilerOf("cubin")))).toBe("cubin");
});
