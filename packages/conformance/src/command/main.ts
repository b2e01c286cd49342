// The halyard-conformance command. This folder is the only part of the kit that needs Node.

import { Console } from "node:console";
import { runConformance } from "../run.ts";
import { parseRequest, USAGE } from "./arguments.ts";
import { firstDeviceOf, importFromHere } from "./backend.ts";
import { progressLine, summary } from "./report.ts";

const FAILED = 1;
const NOT_RUN = 2;
const EXIT_GRACE_MS = 5000;

function complain(problem: string, exitCode: number): void {
  console.error(`halyard-conformance: ${problem}`);
  process.exitCode ||= exitCode;
}

async function main(): Promise<void> {
  const request = parseRequest(process.argv.slice(2));
  if (request === "help") return console.log(USAGE);
  const { module, imports, json, options } = request;
  // Whatever a backend logs must stay out of the JSON.
  if (json) Object.assign(console, new Console(process.stderr));
  for (const specifier of imports) await importFromHere(specifier);
  const device = options.device ?? (await firstDeviceOf(module));
  await importFromHere(module);

  const report = await runConformance({
    ...options,
    device,
    onResult: (result, done, total) => console.log(progressLine(result, done, total)),
  });
  console.log(summary(report));
  if (json) process.stdout.write(`${JSON.stringify(report, undefined, 2)}\n`);
  if (report.failed > 0) process.exitCode = FAILED;
}

process.setSourceMapsEnabled(true);
process.on("unhandledRejection", (reason) => {
  complain(`nothing handled a rejection: ${reason instanceof Error ? reason.stack : reason}`, FAILED);
});
await main().catch((error) => complain(error instanceof Error ? error.message : String(error), NOT_RUN));

// This fires only if something else keeps the process alive, which a backend must not do once its devices are closed.
setTimeout(() => {
  complain(`the process is kept alive by: ${process.getActiveResourcesInfo().join(", ")}`, FAILED);
  process.stdout.write("", () => process.exit());
}, EXIT_GRACE_MS).unref();
