// Only importing a backend registers it, which a bundler must not take for dead code.

import { listDevices } from "@halyard/core";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/cuda-native";
import "@halyard/webgpu";

const { devices, unavailable } = await listDevices();
const platforms = new Set([...devices, ...unavailable].map(({ platform }) => platform));
console.log([...platforms].sort().join(" ")); // cpu cpu-native cuda webgpu
console.log(unavailable.filter(({ reason }) => /(the|its) addon|\(Dawn\) did not load/.test(reason))); // []
