import { nativeKernel, output } from "@halyard/core/kernel";

const spin = nativeKernel(
  { flag: output("uint8") },
  {
    cuda: {
      entryPoint: "spin",
      blockSize: 1,
      source: `extern "C" __global__ void spin(volatile unsigned char* flag) { while (!*flag) __nanosleep(500000); }`,
    },
  },
);

/** Keeps a stream busy on the device, unknown to core, until the function that this gives is called. */
export async function closeGate(stream) {
  const { device } = stream;
  await device.prepare(spin);
  using memory = device.allocate(1, { memory: "pinned" });
  const mapping = await memory.map("write");
  mapping.bytes[0] = 0;
  const { handle, byteOffset } = memory.native;
  using flag = device.wrapBuffer(handle + BigInt(byteOffset), { byteLength: 1, release: () => mapping.unmap() });
  stream.launch(spin, [1], { flag });
  return () => {
    mapping.bytes[0] = 1;
  };
}
