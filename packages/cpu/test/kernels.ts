import { input, kernel, nativeKernel, output } from "@halyard/core/kernel";

export const addOne = kernel({ y: output("int32") }, ({ y }, [i]) => y.set(i, y.at(i).add(1)), { name: "addOne" });

export const doubled = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).mul(2)));

/** Each point counts itself in `gate[1]`, then takes a millisecond for as long as `gate[0]` is 0. */
const dawdle = nativeKernel(
  { gate: output("int32") },
  {
    cpu: `({ gate }, { start, end }) => {
      Atomics.add(gate, 1, 1);
      Atomics.notify(gate, 1);
      for (let i = start; i < end && Atomics.wait(gate, 0, 0, 1) === "timed-out"; i++);
    }`,
  },
);

/** Keeps workers busy with `stream`, a millisecond for each point, until `release` is called. `extend` adds as much. */
export function occupy(stream, points = 2 ** 30) {
  const buffer = stream.device.allocate(8);
  const { handle, byteOffset } = buffer.native;
  const gate = new Int32Array(handle.buffer, handle.byteOffset + byteOffset, 2).fill(0);
  const extend = () => stream.launch(dawdle, [points], { gate: buffer });
  extend();
  return { extend, hasStarted: () => Atomics.load(gate, 1) > 0, release: () => Atomics.store(gate, 0, 1) };
}
