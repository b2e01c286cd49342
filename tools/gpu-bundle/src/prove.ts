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
import { graphicsEnvironment } from "./graphics.ts";
import { runStep, type Step, type StepResult } from "./step.ts";

const USAGE = `Usage: run.sh [--report FILE] [--only TEXT] [--python PROGRAM] [--small]

  --report FILE     where the JSON report goes (default: report.json)
  --only TEXT       run the steps whose names hold this, such as cuda, webgpu, kit, main job, models or benchmark
  --python PROGRAM  the Python that has PyTorch and CuPy (default: python3)
  --small           benchmark tiny sizes, only to see that everything runs`;

/** PyTorch's and CuPy's wheels bring NVRTC along, and may be the only source of it on the host. */
const FIND_NVRTC = `import glob, sys
print(*(path for root in sys.path for path in glob.glob(root + "/nvidia/*/lib/libnvrtc.so.*")), sep="\\n")`;

/** The kit's topics that between them reach every schedule. */
const RANGE_TOPICS = ["ranges", "products"];

const pathOf = (specifier: string) => fileURLToPath(import.meta.resolve(specifier));

/** Their limits add up to 555 seconds. What one leaves unused goes to the next. */
function listSteps(options: { plan: Plan; python: string; gpus: number; outFolder: string; isSmall: boolean }): Step[] {
  const { plan, python, gpus, outFolder } = options;
  const wheels = spawnSync(python, ["-c", FIND_NVRTC], { encoding: "utf8", timeout: 10_000 }).stdout ?? "";
  const folders = [process.env.LD_LIBRARY_PATH, ...wheels.split("\n").filter(Boolean).map(dirname)].filter(Boolean);
  const env = graphicsEnvironment({ ...process.env, LD_LIBRARY_PATH: folders.join(delimiter) }, outFolder);
  const node = (name: string, limitSeconds: number, printsJson: boolean, ...args: string[]): Step => {
    return { name, limitSeconds, printsJson, env, command: [process.execPath, ...args] };
  };

  const kit = join(dirname(pathOf("@halyard/conformance/package.json")), "bin/halyard-conformance.js");
  const secondGpu = gpus > 1 ? ["--second-device", "cuda:1"] : [];
  const mainJob = join(dirname(pathOf("preprocess")), "main.js");
  const runMainJob = (device: string) =>
    node(`main job on ${device}`, 15, false, mainJob, "--device", device, "--out", join(outFolder, device));
  const runPeer = (peer: string): Step => ({
    name: `benchmark of ${peer}`,
    command: [python, pathOf("../host/peers.py"), peer, JSON.stringify(plan)],
    limitSeconds: peer === "pytorch" ? 45 : 25,
    printsJson: true,
    optional: true,
  });
  const runBenchmark = (device: string) =>
    node(`benchmark of halyard on ${device}`, 45, true, pathOf("./benchmark.js"), device, JSON.stringify(plan));
  const runModels = (device: string) =>
    node(`models on ${device}`, 20, true, pathOf("./models.js"), device, options.isSmall ? "small" : "full");
  const cudaKit = [kit, pathOf("@halyard/cuda-native"), "--json"];
  const sanitize = (tool: string, topic: string): Step => ({
    name: `${tool} of ${topic} on cuda`,
    command: [
      "compute-sanitizer",
      "--tool",
      tool,
      "--error-exitcode",
      "1",
      process.execPath,
      ...cudaKit,
      "--filter",
      `${topic}:`,
    ],
    limitSeconds: 20,
    printsJson: false,
    optional: true,
    env: { ...env, PATH: [process.env.PATH, "/usr/local/cuda/bin"].join(delimiter) },
  });
  const adapter = node("adapter of webgpu", 10, true, pathOf("./adapter.js"));
  const onWebGpu = [
    node("kit on webgpu", 110, true, kit, pathOf("@halyard/webgpu"), "--json"),
    runBenchmark("webgpu"),
    runMainJob("webgpu"),
    runModels("webgpu"),
  ];
  return [
    node("kit on cuda", 125, true, ...cudaKit, ...secondGpu),
    runBenchmark("cuda"),
    runPeer("pytorch"),
    runMainJob("cuda"),
    runModels("cuda"),
    adapter,
    ...onWebGpu.map((step) => ({ ...step, needs: adapter.name })),
    ...["memcheck", "racecheck"].flatMap((tool) => RANGE_TOPICS.map((topic) => sanitize(tool, topic))),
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
    isSmall: values.small,
    gpus: cuda.devices.length,
    outFolder: join(dirname(path), "out"),
  });
  const chosen = all.filter(({ name }) => name.includes(values.only));
  // A small run proves no GPU, so it may go on to a software adapter.
  const steps = all.filter(
    (step) => chosen.includes(step) || (!values.small && chosen.some(({ needs }) => needs === step.name)),
  );
  if (steps.length === 0)
    throw new Error(`no step's name holds "${values.only}": ${all.map(({ name }) => name).join(", ")}`);

  const results: StepResult[] = [];
  const secondsOf = (library: string) =>
    results.find(({ name }) => name.startsWith(`benchmark of ${library}`))?.result?.seconds as Seconds | undefined;
  const host = { node: process.version, kernel: release(), cpu: cpus()[0]?.model, cores: cpus().length, cuda };
  const writeReport = () => {
    const passed = results.length === steps.length && results.every(({ status }) => /passed|skipped/.test(status));
    const judgeOn = (device: string) =>
      judge(
        { halyard: secondsOf(`halyard on ${device}`), pytorch: secondsOf("pytorch"), cupy: secondsOf("cupy") },
        plan,
      );
    const [targets, webgpuRatios] = [
      judgeOn("cuda"),
      judgeOn("webgpu").map(({ row, against, ratio }) => ({ row, against, ratio })),
    ];
    const report = { date: new Date().toISOString(), passed, targets, webgpuRatios, host, plan, steps: results };
    writeFileSync(path, `${JSON.stringify(report, undefined, 2)}\n`);
    return report;
  };

  let spareSeconds = 0;
  for (const step of steps) {
    // A run that is cut off leaves what it has.
    writeReport();
    const limitSeconds = step.limitSeconds + spareSeconds;
    const unmet = results.find(({ name, status }) => name === step.needs && status !== "passed");
    const result: StepResult = unmet
      ? { name: step.name, status: "skipped", seconds: 0, log: `it needs "${unmet.name}"` }
      : await runStep({ ...step, limitSeconds });
    spareSeconds = Math.floor(limitSeconds - result.seconds);
    results.push(result);
    console.log(`${result.name}: ${result.status} (${result.seconds.toFixed(0)} s)`);
    if (/failed|timed out/.test(result.status)) console.log(result.log.replace(/^/gm, "    "));
  }
  const { passed, targets } = writeReport();
  if (secondsOf("halyard on cuda") && !values.small) console.log(targets.map(describeVerdict).join("\n"));
  console.log(`The report is in ${path}`);
  process.exitCode = passed ? 0 : 1;
}

await main().catch((error) => {
  console.error(`run.sh: ${error.message}`);
  process.exitCode = 2;
});
