// `memory.copy` and `memory.fill`, as functions. On shared memory, typed arrays' own methods are 5 to 10 times slower.

/** Addresses and lengths are in bytes. */
export interface BulkOperations {
  copy(destination: number, source: number, byteLength: number): void;
  fill(destination: number, byte: number, byteLength: number): void;
}

const sized = (...bytes: number[]): number[] => [bytes.length, ...bytes];
const name = (text: string): number[] => sized(...new TextEncoder().encode(text));
const passingArguments = (...instruction: number[]): number[] =>
  sized(0, 0x20, 0, 0x20, 1, 0x20, 2, ...instruction, 0x0b);

/** The module that exports the operations, for a memory that is shared or not. */
export function compileBulkOperations(shared: boolean): WebAssembly.Module {
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, ...sized(1, 0x60, 3, 0x7f, 0x7f, 0x7f, 0)];
  const imports = [2, ...sized(1, ...name("env"), ...name("memory"), 2, shared ? 3 : 1, 1, 0x80, 0x80, 4)];
  const functions = [3, ...sized(2, 0, 0)];
  const exports = [7, ...sized(2, ...name("copy"), 0, 0, ...name("fill"), 0, 1)];
  const code = [10, ...sized(2, ...passingArguments(0xfc, 10, 0, 0), ...passingArguments(0xfc, 11, 0))];
  return new WebAssembly.Module(new Uint8Array([header, types, imports, functions, exports, code].flat()));
}
