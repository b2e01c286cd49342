import { runConformance } from "@halyard/conformance";
import { listDevices } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/webgpu";

Object.assign(globalThis, { listDevices, runConformance });
