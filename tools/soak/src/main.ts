// `pnpm soak`: long abuse of every available backend.

import "./backends.ts";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { listDevices } from "@halyard/core";
import { SKIPPED } from "./scenario.ts";
import { SCENARIOS } from "./scenarios/index.ts";

const NAMES = [...SCENARIOS.keys()];
const USAGE = `Usage: pnpm soak [${NAMES.join("|")}]... [--device NAME] [--seed N] [--scale FACTOR]`;
const CHILD = fileURLToPath(new URL("child.js", import.meta.url));
const SILENCE_LIMIT_MS = 180_000;

/** Says whether it passed, which takes a process that ends by itself with code 0. */
async function runAlone(scenario: string, device: string, seed: string, scale: string): Promise<boolean> {
  const start = performance.now();
  const args = ["--expose-gc", "--enable-source-maps", CHILD, scenario, device, seed, scale];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  const watchdog = setTimeout(() => child.kill("SIGKILL"), SILENCE_LIMIT_MS);
  const status = (text: string) => process.stdout.isTTY && process.stdout.write(`\r\x1b[K${text}`);
  let lastLine = "it started";
  status(`     ${device} ${scenario}`);
  createInterface(child.stdout).on("line", (line) => {
    lastLine = line;
    watchdog.refresh();
    status(`     ${device} ${scenario}: ${line}`);
  });
  const [code, signal] = await once(child, "close");
  clearTimeout(watchdog);
  status("");
  const ending = child.killed ? "it hung" : `it ended with ${signal ?? `code ${code}`}`;
  const detail = code === 0 ? lastLine : `${ending} after "${lastLine}"`;
  const seconds = Math.round((performance.now() - start) / 1000);
  const verdict = code !== 0 ? "FAIL" : lastLine.startsWith(SKIPPED) ? "skip" : "ok  ";
  console.log(`${verdict} ${device} ${scenario}: ${detail} (${seconds} s)`);
  return code === 0;
}

async function main(): Promise<boolean> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      device: { type: "string" },
      seed: { type: "string", default: "1" },
      scale: { type: "string", default: "1" },
    },
  });
  const { device, seed, scale } = values;
  const unknown = positionals.find((name) => !SCENARIOS.has(name));
  if (unknown !== undefined) throw new Error(`there is no scenario "${unknown}"`);
  if (!/^\d+$/.test(seed)) throw new Error(`--seed takes a whole number, but got "${seed}"`);
  if (!(Number(scale) > 0)) throw new Error(`--scale takes a number above 0, but got "${scale}"`);

  const { devices, unavailable } = await listDevices();
  for (const { platform, reason } of unavailable) console.log(`skip ${platform}: ${reason}`);
  const chosen = devices.filter(({ name, platform }) => [undefined, name, platform].includes(device?.toLowerCase()));
  if (chosen.length === 0) throw new Error(`"${device}" is none of ${devices.map(({ name }) => name).join(", ")}`);
  let passed = true;
  for (const { name } of chosen) {
    for (const scenario of positionals.length > 0 ? positionals : NAMES) {
      passed = (await runAlone(scenario, name, seed, scale)) && passed;
    }
  }
  return passed;
}

try {
  process.exitCode = (await main()) ? 0 : 1;
} catch (error) {
  console.error(`soak: ${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
