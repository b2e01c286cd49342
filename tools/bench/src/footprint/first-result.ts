/** A new program's first kernel. Prints the milliseconds from before its imports to its result, and that result. */
const [length, platform] = [Number(process.argv[2]), process.argv[3]];
const start = performance.now();
const [{ openDevice, Tensor }, { input, kernel, output }] = await Promise.all([
  import("@halyard/core"),
  import("@halyard/core/kernel"),
  platform === "cpu" ? import("@halyard/cpu") : import("@halyard/cpu-native"),
]);

const double = kernel({ x: input("float32"), y: output("float32") }, ({ x, y }, [i]) => y.set(i, x.at(i).mul(2)));
await using device = await openDevice(platform);
using x = Tensor.from(new Float32Array(length).fill(21), { device, dtype: "float32" });
using y = Tensor.empty([length], { device });
device.stream.launch(double, [length], { x, y });
const result = await y.read();
console.log(JSON.stringify({ elapsedMs: performance.now() - start, values: [...new Set(result)] }));

export {};
