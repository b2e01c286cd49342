import workerScript from "./browser-worker.ts?script";
import type { Host } from "./host.ts";

/** Taken now, as a test's fake timers may later replace it. */
const { setTimeout } = globalThis;

let workerUrl: string | undefined;

/** A page, or one of its workers. */
export const browserHost: Host = {
  cores: () => navigator.hardwareConcurrency,
  // WebKitGTK has no SharedArrayBuffer even in an isolated page.
  canShareMemory: () => globalThis.crossOriginIsolated === true && typeof SharedArrayBuffer === "function",
  lendsThread: false,

  async startThread({ onMessage, onEnd }) {
    workerUrl ??= URL.createObjectURL(new Blob([workerScript], { type: "text/javascript" }));
    const worker = new Worker(workerUrl, { name: "halyard cpu" });
    worker.onmessage = ({ data }) => onMessage(data);
    worker.onerror = (event) => {
      event.preventDefault();
      onEnd(event.message ? `failed: ${event.message}` : "could not start: the page must allow `worker-src blob:`");
    };
    return { post: (message) => worker.postMessage(message), terminate: () => void worker.terminate() };
  },

  // Nested timers wait 4 ms, and a second in a hidden tab. A message does not wait, but Jest's jsdom has only timers.
  defer(task) {
    if (typeof MessageChannel === "undefined") return void setTimeout(task);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      task();
    };
    port2.postMessage(undefined);
  },
};
