import { type Device, type DeviceBuffer, HalyardError, openDevice } from "@halyard/core";
import { check, equal, expectBytes, expectWorking, MIB, multiplyAdd, throwsCode } from "../kit.ts";
import { megabytes, type Scenario } from "../scenario.ts";

/** A GPU's memory is shared with other programs, so there the limit is one of our own. */
const GPU_LIMIT_BYTES = 256 * MIB;
const EDGE_BYTES = 64;

/** Allocates until the device refuses, with ever smaller sizes. */
function exhaust(device: Device, largestBytes: number): DeviceBuffer[] {
  const buffers: DeviceBuffer[] = [];
  for (let byteLength = largestBytes; byteLength >= 4096; ) {
    try {
      buffers.push(device.allocate(byteLength));
    } catch (error) {
      if (!(error instanceof HalyardError && error.code === "OUT_OF_MEMORY")) throw error;
      byteLength = 4 * Math.floor(byteLength / 16);
    }
  }
  return buffers;
}

/** Works on both ends of every buffer, so the whole range of addresses is used but few pages are. */
async function useEnds(device: Device, buffers: readonly DeviceBuffer[]): Promise<void> {
  const ends = buffers.map((buffer, index) => ({
    x: buffer.subBuffer(0, EDGE_BYTES),
    y: buffer.subBuffer(buffer.byteLength - EDGE_BYTES),
    byte: index % 80,
  }));
  for (const { x, y, byte } of ends) {
    device.stream.fill(x, byte);
    device.stream.copy(x, y);
    device.stream.launch(multiplyAdd, [EDGE_BYTES / 4], { a: 2, x, y });
  }
  for (const { x, y, byte } of ends) await Promise.all([expectBytes(x, byte), expectBytes(y, 3 * byte)]);
}

/** Memory is filled to its limit, works there, and comes back whole, three times over with different sizes. */
export const exhaustion: Scenario = async (trial) => {
  const memoryLimit = trial.device.startsWith("cpu") ? undefined : GPU_LIMIT_BYTES;
  await using device = await openDevice(trial.device, { memoryLimit });
  const reached: number[] = [];
  for (const largestBytes of [64 * MIB, 5 * MIB + 4, 200 * MIB]) {
    const buffers = exhaust(device, largestBytes);
    reached.push(device.memoryStats().reservedBytes);
    trial.progress(`${megabytes(device.memoryStats().usedBytes)} in ${buffers.length} buffers`);
    throwsCode("OUT_OF_MEMORY", () => device.allocate(MIB), MIB);
    await useEnds(device, buffers);
    for (const buffer of buffers) buffer.dispose();
    await expectWorking(device);
  }
  const figures = reached.map(megabytes).join(", ");
  check(Math.min(...reached) >= 0.99 * Math.max(...reached), `every round gets as far as the others: ${figures}`);
  device.trim();
  equal(device.memoryStats().reservedBytes, 0, "reservedBytes at the end");
  return `reserved ${figures}`;
};
