// Runs the kit on cpu as soon as it loads, and posts the outcome, so that any browser that can open an address will do.

import { runConformance } from "@halyard/conformance";
import { openDevice } from "@halyard/core";
import "@halyard/cpu";

const errors: string[] = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));

async function run() {
  await using device = await openDevice("cpu");
  const isShared = !(device.native.buffer instanceof ArrayBuffer);
  return { isShared, report: await runConformance({ device: "cpu" }) };
}

run()
  .catch((error) => void errors.push(String(error)))
  .then((outcome) => fetch("/", { method: "POST", body: JSON.stringify({ ...outcome, errors }) }));
