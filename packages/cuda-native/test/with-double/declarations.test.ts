import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { STICKY_STATUSES } from "../../src/driver/context.ts";
import { CXX, PACKAGE, run, TOOLKIT } from "../double/build.ts";

test("our functions, structs and constants are those of cuda.h and nvrtc.h", async () => {
  const args = ["-std=c++17", "-fsyntax-only", "-isystem", `${TOOLKIT}/include`, `${PACKAGE}/test/abi/declarations.cc`];
  await expect(run(CXX, args)).resolves.toMatchObject({ stderr: "" });
});

test("every error after which cuda.h asks for a restart is taken as sticky", () => {
  const header = readFileSync(`${TOOLKIT}/include/cuda.h`, "utf8");
  const errors = [...header.matchAll(/\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\s*(CUDA_ERROR_\w+)\s*=/g)];
  const fatal = errors.filter(([, comment]) => /terminated and relaunched/.test(comment.replace(/[\s*]+/g, " ")));
  expect(fatal.length).toBeGreaterThan(8);
  expect(STICKY_STATUSES).toEqual(expect.arrayContaining(fatal.map(([, , name]) => name)));
  expect(errors.map(([, , name]) => name)).toEqual(expect.arrayContaining(STICKY_STATUSES));
});
