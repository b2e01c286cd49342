// The model of the onnxruntime tests, which multiplies rows by a matrix. Small whole numbers keep every result exact.

export const WIDTH = 16;

export const WEIGHTS = Float32Array.from({ length: WIDTH * WIDTH }, (_, at) => ((at * 5) % 7) - 3);

/** How many rows each file takes. The release check writes the files, into public/. */
export const ROW_COUNTS = { "small.onnx": 5, "large.onnx": 2 ** 20 };

/** A row of what `countFrom`, the model and `addHalf` give, in that order. */
export function expectedRow(start: number, row: number): number[] {
  return Array.from({ length: WIDTH }, (_, column) => {
    let sum = 0;
    for (let k = 0; k < WIDTH; k++) sum += ((start + row * WIDTH + k) % 101) * WEIGHTS[k * WIDTH + column];
    return sum + 0.5;
  });
}
