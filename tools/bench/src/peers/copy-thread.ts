/** One core's share of the plain copy or read. Its memory is its own, as copies of shared memory are slower. */
import { parentPort, workerData } from "node:worker_threads";
import type { Command } from "./plain-copy.ts";

const source = Buffer.alloc(workerData, "halyard");
const destination = Buffer.alloc(workerData);
source[source.length - 1] = 0;
/** Where the last read found the one zero. */
let found: number | undefined;

parentPort?.on("message", (command: Command) => {
  if (command === "copy") destination.set(source);
  if (command === "read") found = source.indexOf(0);
  const check = () => (found === undefined ? source.compare(destination) : source.length - 1 - found);
  parentPort?.postMessage(command === "check" ? check() : null);
});
