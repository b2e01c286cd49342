// cpu-native uses a wrapped array in place through V8's own interface, so each version of Node must be tried.

import { openDevice } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import "@halyard/cpu-native";

// It waits for the caller, who could not answer through a copy.
const source = `void run(int32_t *y, int32_t start, int32_t end, const int32_t *grid) {
  volatile int32_t *shared = y;
  shared[0] = 1;
  while (shared[1] == 0) {}
  shared[2] = shared[1] + 1;
}`;

await using device = await openDevice("cpu-native");
const mine = new Int32Array(3);
using y = device.wrapBuffer(mine);
device.stream.launch(nativeKernel({ y: output("int32") }, { "cpu-native": source }), [1], { y });
for (const deadline = Date.now() + 60_000; mine[0] === 0 && Date.now() < deadline; ) await new Promise(setImmediate);
if (mine[0] === 0) process.abort();
mine[1] = 41;
await device.synchronize();
console.log(mine[2]); // 42
