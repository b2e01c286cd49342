import type { DeviceBuffer, Stream } from "@halyard/core";
import { onCpu, plain } from "../cpu/contenders.ts";
import { MEGA, randomBytes } from "../harness/data.ts";
import { HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";

const SET = "TypedArray.set";
const FILL_BYTE = 0xa5;

/** Where a transfer starts on each side. The yardstick's copy is always aligned. */
export interface Offsets {
  readonly host: number;
  readonly device: number;
}

interface Transfer {
  readonly title: string;
  /** Sets the transfer up between the two sides, of which the host's holds the data. */
  setUp(stream: Stream, buffer: DeviceBuffer, host: Uint8Array): { run(): unknown; result(): Promise<Uint8Array> };
}

const TRANSFERS = {
  write: {
    title: "Write",
    setUp: (stream, buffer, host) => ({
      run() {
        stream.write(buffer, host);
        return stream.synchronize();
      },
      result: () => stream.read(buffer),
    }),
  },
  read: {
    title: "Read",
    setUp(stream, buffer, host) {
      stream.write(buffer, host);
      host.fill(0);
      return { run: () => stream.read(buffer, host), result: async () => host };
    },
  },
  fill: {
    title: "Fill",
    setUp: (stream, buffer) => ({
      run() {
        stream.fill(buffer, FILL_BYTE);
        return stream.synchronize();
      },
      result: () => stream.read(buffer),
    }),
  },
} satisfies Record<string, Transfer>;

/** A transfer of 64 MiB, beside a copy between two plain arrays. */
export function transferRow(kind: keyof typeof TRANSFERS, offsets: Offsets, scale = 1): Row {
  const byteLength = 64 * MEGA * scale;
  const aligned = offsets.host === 0 && offsets.device === 0;
  const data = (): Uint8Array =>
    kind === "fill" ? new Uint8Array(byteLength).fill(FILL_BYTE) : randomBytes(byteLength, 1);
  return {
    name: aligned ? kind : `${kind}-unaligned`,
    title: `${TRANSFERS[kind].title} 64 MiB${aligned ? "" : ", unaligned"}`,
    watchStalls: kind === "fill",
    contenders: {
      [HALYARD]: onCpu((device) => {
        const buffer = device.allocate(offsets.device + byteLength).subBuffer(offsets.device);
        const host = new Uint8Array(offsets.host + byteLength).subarray(offsets.host);
        host.set(data());
        return TRANSFERS[kind].setUp(device.stream, buffer, host);
      }),
      [SET]: plain(() => {
        const [source, destination] = [data(), new Uint8Array(byteLength)];
        return () => {
          destination.set(source);
          return destination;
        };
      }),
    },
    expected: () => ({ values: data() }),
    targets: [speedAtLeast(0.85, SET)],
  };
}
