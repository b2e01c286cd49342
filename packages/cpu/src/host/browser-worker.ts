import { serve } from "../pool/worker.ts";

const receive = serve((message) => postMessage(message));
addEventListener("message", ({ data }) => receive(data));
// A message that never arrives would leave its jobs waiting for good.
addEventListener("messageerror", () => reportError(new Error("it could not receive the device's memory or a kernel")));
