import timers from "node:timers";
import { countCores } from "@halyard/host/cores";
import type { Host } from "./host.ts";
import workerScript from "./node-worker.ts?script";

/**
 * Taken now, as a test's fake timers may later replace it, and a task that they drop would cost the device a thread.
 * Jest's jsdom hides the global one.
 */
const { setImmediate } = timers;

/** Node, and runtimes that have its modules. */
export const nodeHost: Host = {
  cores: countCores,
  canShareMemory: () => true,
  lendsThread: true,

  async startThread({ onMessage, onEnd }) {
    // Loading this takes several milliseconds, which a short program need not pay.
    const { Worker } = await import("node:worker_threads");
    // The parent's flags and NODE_OPTIONS are for its own code: --input-type breaks a script, and loaders slow its start.
    const worker = new Worker(workerScript, { eval: true, execArgv: [], env: {}, name: "halyard cpu" });
    worker.on("message", onMessage);
    worker.on("error", (error) => onEnd(`failed: ${error.message}`, error));
    worker.on("exit", (code) => onEnd(`was ended with exit code ${code}`));
    worker.unref();
    return {
      post: (message) => worker.postMessage(message),
      keepAlive: (keep) => (keep ? worker.ref() : worker.unref()),
      terminate: () => worker.terminate(),
    };
  },

  defer: (task) => setImmediate(task),

  // Unlike `set` and `Buffer.copy`, this is a plain memcpy on shared memory too.
  copyBytes(source, destination) {
    Buffer.from(destination.buffer, destination.byteOffset, destination.length).fill(source);
  },
};
