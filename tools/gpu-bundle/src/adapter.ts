// Prints the WebGPU adapter as JSON, and fails unless it is a GPU.

import { listDevices } from "@halyard/core";
import "@halyard/webgpu";

const { devices, unavailable } = await listDevices();
const [adapter] = devices;
console.log(JSON.stringify({ adapter }));
if (adapter?.kind !== "gpu") {
  console.error(adapter ? `${adapter.description} is a software adapter, not a GPU` : unavailable[0]?.reason);
  process.exitCode = 1;
}
