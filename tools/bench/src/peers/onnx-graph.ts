// Writes the few ONNX models that the rows need, so that none has to be exported from Python.

function varint(value: number): Buffer {
  return value < 128 ? Buffer.of(value) : Buffer.concat([Buffer.of((value & 127) | 128), varint(value >>> 7)]);
}

type Field = number | string | Uint8Array;

/** A protocol buffer, from its fields by their numbers in onnx.proto. An array is a repeated field. */
function message(fields: Record<number, Field | readonly Field[]>): Buffer {
  const encode = (key: number, value: Field): Buffer[] => {
    if (typeof value === "number") return [varint(key * 8), varint(value)];
    const bytes = Buffer.from(value);
    return [varint(key * 8 + 2), varint(bytes.length), bytes];
  };
  return Buffer.concat(
    Object.entries(fields).flatMap(([key, values]) => [values].flat().flatMap((value) => encode(Number(key), value))),
  );
}

const [FLOAT, INTEGER, INTEGERS] = [1, 2, 7];

/** A graph of float32 values, whose input is named x. Its methods give the names of new values. */
export class OnnxGraph {
  readonly #nodes: Buffer[] = [];
  readonly #constants: Buffer[] = [];

  /** A session may repack a constant ahead of time, as it does a real model's weights. */
  constant(values: Float32Array, shape: readonly number[]): string {
    const name = `constant${this.#constants.length}`;
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.#constants.push(message({ 1: shape, 2: FLOAT, 8: name, 9: bytes }));
    return name;
  }

  node(operator: string, inputs: readonly string[], attributes: Record<string, number | number[]> = {}): string {
    const name = `value${this.#nodes.length}`;
    const encoded = Object.entries(attributes).map(([key, value]) =>
      message(typeof value === "number" ? { 1: key, 3: value, 20: INTEGER } : { 1: key, 8: value, 20: INTEGERS }),
    );
    this.#nodes.push(message({ 1: inputs, 2: name, 4: operator, 5: encoded }));
    return name;
  }

  /** The bytes of a model whose one output is `result`. */
  model(inputShape: readonly number[], result: string): Buffer {
    const shape = message({ 1: inputShape.map((size) => message({ 1: size })) });
    const graph = message({
      1: this.#nodes,
      2: "graph",
      5: this.#constants,
      11: message({ 1: "x", 2: message({ 1: message({ 1: FLOAT, 2: shape }) }) }),
      12: message({ 1: result, 2: message({ 1: message({ 1: FLOAT }) }) }),
    });
    return message({ 1: 8, 7: graph, 8: message({ 2: 17 }) });
  }
}
