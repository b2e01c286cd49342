import { Tensor } from "@halyard/core";
import { breakIf, kernel, loop, output, variable } from "@halyard/core/kernel";
import { HALYARD, JAVASCRIPT, type Row, speedAtLeast } from "../harness/suite.ts";
import { type GpuThread, gpuJs } from "../peers/gpu-js.ts";
import { type JaxArray, jaxJs } from "../peers/jax.ts";
import { GPU_JS, JAX, NUMPY, TENSORFLOW } from "../peers/names.ts";
import { numPy } from "../peers/numpy.ts";
import { tensorFlow } from "../peers/tensorflow.ts";
import { onCpu, plain } from "./contenders.ts";

const STEPS = 64;

const mandelbrot = kernel({ spacing: "float32", counts: output("int32", 2) }, ({ spacing, counts }, [row, column]) => {
  const real = column.cast("float32").mul(spacing).sub(2);
  const imaginary = row.cast("float32").mul(spacing).sub(1.5);
  const [x, y, count] = [variable("float32", 0), variable("float32", 0), variable("int32", 0)];
  loop(0, STEPS, () => {
    const [xx, yy] = [x.get().mul(x.get()), y.get().mul(y.get())];
    breakIf(xx.add(yy).gt(4));
    y.set(x.get().mul(y.get()).mul(2).add(imaginary));
    x.set(xx.sub(yy).add(real));
    count.set(count.get().add(1));
  });
  counts.set([row, column], count.get());
});

/** A loop whose length differs from point to point. The array libraries cannot leave it early. */
export function mandelbrotRow(scale = 1): Row {
  const side = Math.round(768 * Math.sqrt(scale));
  const shape = [side, side];
  const spacing = 3 / side;
  const reals = (): Float32Array => Float32Array.from({ length: side * side }, (_, i) => (i % side) * spacing - 2);
  const imaginaries = (): Float32Array => reals().map((_, i) => Math.floor(i / side) * spacing - 1.5);
  return {
    name: "mandelbrot",
    title: "Mandelbrot 768², 64 steps, read back",
    watchStalls: true,
    contenders: {
      [HALYARD]: onCpu((device) => {
        const counts = Tensor.empty(shape, { device, dtype: "int32" });
        const into = new Int32Array(counts.size);
        return {
          run() {
            device.stream.launch(mandelbrot, shape, { spacing, counts });
            return counts.read({ into });
          },
          result: () => into,
        };
      }),
      [JAVASCRIPT]: plain(() => {
        const counts = new Int32Array(side * side);
        return () => plainLoop(counts, side);
      }),
      [GPU_JS]: gpuJs(gpuJsBody, { output: shape, constants: { spacing, steps: STEPS } }, (kernel) => () => kernel()),
      [TENSORFLOW]: tensorFlow(
        (tf) => {
          const [real, imaginary] = [tf.tensor(reals()), tf.tensor(imaginaries())];
          return () => {
            let [x, y, count] = [tf.zeros([side * side]), tf.zeros([side * side]), tf.zeros([side * side])];
            for (let step = 0; step < STEPS; step++) {
              const before = [x, y, count];
              [x, y, count] = tf.tidy(() => {
                const [xx, yy] = [tf.mul(x, x), tf.mul(y, y)];
                const inside = tf.cast(tf.lessEqual(tf.add(xx, yy), 4), "float32");
                return [
                  tf.add(tf.sub(xx, yy), real),
                  tf.add(tf.mul(tf.add(x, x), y), imaginary),
                  tf.add(count, inside),
                ];
              });
              tf.dispose(before);
            }
            return count;
          };
        },
        { readBack: true },
      ),
      [JAX]: jaxJs(
        ({ jit, numpy: np }) => {
          const [real, imaginary] = [np.array(reals()), np.array(imaginaries())];
          const zeros = np.array(new Float32Array(side * side));
          const work = jit((start: JaxArray) => {
            let [x, y, count] = [start.ref, start.ref, start];
            for (let step = 0; step < STEPS; step++) {
              const [xx, yy] = [x.ref.mul(x.ref), y.ref.mul(y.ref)];
              count = count.add(xx.ref.add(yy.ref).lessEqual(4).astype("float32"));
              [x, y] = [xx.sub(yy).add(real.ref), x.mul(y).mul(2).add(imaginary.ref)];
            }
            return count;
          });
          return () => work(zeros.ref);
        },
        { readBack: true },
      ),
      [NUMPY]: numPy("mandelbrot", () => ({ side, steps: STEPS })),
    },
    // The plain loop works in float64, and a few points on the set's edge escape at another step in float32.
    expected: () => ({ values: plainLoop(new Int32Array(side * side), side), outlierShare: 0.001 }),
    targets: [speedAtLeast(1.2, GPU_JS)],
  };
}

function plainLoop(counts: Int32Array, side: number): Int32Array {
  const spacing = 3 / side;
  for (let row = 0; row < side; row++) {
    const imaginary = row * spacing - 1.5;
    for (let column = 0; column < side; column++) {
      const real = column * spacing - 2;
      let count = 0;
      for (let x = 0, y = 0; count < STEPS; count++) {
        const xx = x * x;
        const yy = y * y;
        if (xx + yy > 4) break;
        y = 2 * x * y + imaginary;
        x = xx - yy + real;
      }
      counts[row * side + column] = count;
    }
  }
  return counts;
}

function gpuJsBody(this: GpuThread<"spacing" | "steps">): number {
  const real = this.constants.spacing * this.thread.x - 2;
  const imaginary = this.constants.spacing * this.thread.y - 1.5;
  let x = 0;
  let y = 0;
  let count = 0;
  for (let step = 0; step < this.constants.steps; step++) {
    const xx = x * x;
    const yy = y * y;
    if (xx + yy > 4) break;
    y = 2 * x * y + imaginary;
    x = xx - yy + real;
    count++;
  }
  return count;
}
