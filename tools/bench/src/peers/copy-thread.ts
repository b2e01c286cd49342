/** One core's share of the plain copy. Its memory is its own, as copies of shared memory are slower. */
import { parentPort, workerData } from "node:worker_threads";

const source = Buffer.alloc(workerData, "halyard");
const destination = Buffer.alloc(workerData);

parentPort?.on("message", (command: "copy" | "compare") => {
  if (command === "copy") destination.set(source);
  parentPort?.postMessage(command === "compare" ? source.compare(destination) : null);
});
