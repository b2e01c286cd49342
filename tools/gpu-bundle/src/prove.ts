// What run.sh runs on the GPU host.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { cpus, release } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { listDevices } from "@halyard/core";
import "@halyard/cuda-native";
import { makePlan, type Plan, type Seconds } from "./benchmark/plan.ts";
import { describeVerdict, judge } from "./benchmark/verdicts.ts";
import { runStep, type Step, type StepResult } from "./step.ts";

const USAGE = `Usage: run.sh [--report FILE] [--only TEXT] [--python PROGRAM] [--small]

  --report FILE     where the JSON report goes (default: report.json)
  --only TEXT       run the steps whose names hold this, such as cuda, webgpu, kit, main job or benchmark
  --python PROGRAM  the Python that has PyTorch and CuPy (default: python3)
  --small           benchmark tiny sizes, only to see that everything runs`;

/** PyTorch's and CuPy's wheels bring NVRTC along, and may be the only source of it on the host. */
const FIND_NVRTC = `import glob, sys
print(*(path for root in sys.path for path in glob.glob(root + "/nvidia/*/lib/libnvrtc.so.*")), sep="\\n")`;

const pathOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));

/** Their limits add up to 455 seconds. What one leaves unused goes to the next. */
function listSteps(options: { plan: Plan; python: string; gpus: number; outFolder: string }): Step[] {
  const { plan, python, gpus, outFolder } = options;
  const wheels = spawnSync(python, ["-c", FIND_NVRTC], { encoding: "utf8", timeout: 10_000 }).stdout ?? "";
  const folders = [process.env.LD_LIBRARY_PATH, ...wheels.split("\n").filter(Boolean).map(dirname)].filter(Boolean);
  const env = { ...process.env, LD_LIBRARY_PATH: folders.join(delimiter) };
  const node = (name: string, limitSeconds: number, printsJson: boolean, ...args: string[]): Step => {
    return { name, limitSeconds, printsJson, env, command: [process.execPath, ...args] };
  };

  const kit = join(dirname(pathOf("@halyard/conformance/package.json")), "bin/halyard-conformance.js");
  const secondGpu = gpus > 1 ? ["--second-device", "cuda:1"] : [];
  const mainJob = join(dirname(pathOf("preprocess")), "main.js");
  const runMainJob = (device: string) =>
    node(`main job on ${device}`, 25, false, mainJob, "--device", device, "--out", join(outFolder, device));
  const runPeer = (peer: string): Step => ({
    name: `benchmark of ${peer}`,
    command: [python, pathOf("../host/peers.py"), peer, JSON.stringify(plan)],
    limitSeconds: 50,
    printsJson: true,
    optional: true,
  });
  return [
    node("kit on cuda", 140, true, kit, pathOf("@halyard/cuda-native"), "--json", ...secondGpu),
    runMainJob("cuda"),
    node("kit on webgpu", 120, true, kit, pathOf("@halyard/webgpu"), "--json"),
    runMainJob("webgpu"),
    node("benchmark of halyard on cuda", 45, true, pathOf("./benchmark.js"), JSON.stringify(plan)),
    runPeer("pytorch"),
    runPeer("cupy"),
  ];
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      report: { type: "string", default: "report.json" },
      only: { type: "string", default: "" },
      python: { type: "string", default: "python3" },
      small: { type: "boolean", default: false },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return console.log(USAGE);

  const path = resolve(values.report);
  const plan = makePlan(values.small);
  const cuda = await listDevices();
  const all = listSteps({
    plan,
    python: values.python,
    gpus: cuda.devices.length,
    outFolder: join(dirname(path), "out"),
  });
  const steps = all.filter(({ name }) => name.includes(values.only));
  if (steps.length === 0)
    throw new Error(`no step's name holds "${values.only}": ${all.map(({ name }) => name).join(", ")}`);

  const results: StepResult[] = [];
  const secondsOf = (library: string) =>
    results.find(({ name }) => name.startsWith(`benchmark of ${library}`))?.result?.seconds as Seconds | undefined;
  const host = { node: process.version, kernel: release(), cpu: cpus()[0]?.model, cores: cpus().length, cuda };
  const writeReport = () => {
    const passed = results.length === steps.length && results.every(({ status }) => /passed|skipped/.test(status));
    const targets = judge({ halyard: secondsOf("halyard"), pytorch: secondsOf("pytorch"), cupy: secondsOf("cupy") });
    const report = { date: new Date().toISOString(), passed, targets, host, plan, steps: results };
    writeFileSync(path, `${JSON.stringify(report, undefined, 2)}\n`);
    return report;
  };

  let spareSeconds = 0;
  for (const step of steps) {
    // A run that is cut off leaves what it has.
    writeReport();
    const limitSeconds = step.limitSeconds + spareSeconds;
    const result = await runStep({ ...step, limitSeconds });
    spareSeconds = Math.floor(limitSeconds - result.seconds);
    results.push(result);
    console.log(`${result.name}: ${result.status} (${result.seconds.toFixed(0)} s)`);
    if (/failed|timed out/.test(result.status)) console.log(result.log.replace(/^/gm, "    "));
  }
  const { passed, targets } = writeReport();
  if (secondsOf("halyard") && !values.small) console.log(targets.map(describeVerdict).join("\n"));
  console.log(`The report is in ${path}`);
  process.exitCode = passed ? 0 : 1;
}

await main().catch((error) => {
  console.error(`run.sh: ${error.message}`);
  process.exitCode = 2;
});
