import { parentPort } from "node:worker_threads";
import { serve } from "../pool/worker.ts";

parentPort?.on(
  "message",
  serve((message) => parentPort?.postMessage(message)),
);
