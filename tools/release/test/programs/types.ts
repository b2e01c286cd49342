// Only type-checked. Each expected error shows that a type is not `any`.

import { runConformance } from "@halyard/conformance";
import { openDevice, Tensor } from "@halyard/core";
import { nativeKernel, output } from "@halyard/core/kernel";
import { cachingAllocator } from "@halyard/core/plugin";
import "@halyard/cpu";
import "@halyard/cpu-native";
import "@halyard/cuda-native";
import { loadNpy } from "@halyard/io";
import { gpuBufferOf, present, writeExternalImage } from "@halyard/webgpu";

await using device = await openDevice("cpu", { threads: 2, allocator: (upstream) => cachingAllocator(upstream) });
// @ts-expect-error: threads is a number
await openDevice("cpu", { threads: "2" });

const parameters = { y: output("float32") };
const native = nativeKernel(parameters, { cpu: "", webgpu: { code: "" }, cuda: { source: "", entryPoint: "run" } });
nativeKernel(parameters, { "cpu-native": "" });
// @ts-expect-error: no backend takes this source
nativeKernel(parameters, { metal: "" });
// @ts-expect-error: WGSL is text
nativeKernel(parameters, { webgpu: { code: 1 } });

using y = Tensor.zeros([3], { device });
device.stream.launch(native, [3], { y });
// @ts-expect-error: y is missing
device.stream.launch(native, [3], {});
// @ts-expect-error: a number is no file
await loadNpy(1, { device });
// @ts-expect-error: a filter is no number
await runConformance({ device: "cpu", filter: 1 });

await openDevice("webgpu", { bufferUsage: ["vertex"] });
using image = device.createImage({ width: 1, height: 1, format: "rgba8unorm" });
writeExternalImage(image, new ImageData(1, 1));
present(image, document.createElement("canvas"));
// @ts-expect-error: bytes are no external image
writeExternalImage(image, new Uint8Array(4));
// @ts-expect-error: a selector is no canvas
present(image, "#canvas");
// @ts-expect-error: an image is no tensor
gpuBufferOf(image);
