import { expect, test } from "vitest";
import { runStep } from "../src/step.ts";

const node = (script: string) => [process.execPath, "-e", script];

test.each([
  ["passed", { command: node("console.log('{}')") }],
  ["failed", { command: node("console.log('no JSON')") }],
  ["failed", { command: node("console.log('{}'); process.exitCode = 1") }],
  ["failed", { command: ["/nonexistent/python"] }],
  ["skipped", { command: ["/nonexistent/python"], optional: true }],
  ["skipped", { command: node(`console.log('{"missing": "torch"}')`), optional: true }],
  ["timed out", { command: node("setInterval(() => {}, 1000)"), limitSeconds: 0.1 }],
])("%s: %j", { timeout: 60_000 }, async (status, step) => {
  expect(await runStep({ name: "step", limitSeconds: 50, printsJson: true, ...step })).toMatchObject({ status });
});
