/** One thread's way into a device's memory. */
export class MemoryView {
  wasm: WebAssembly.Memory;
  buffer: ArrayBufferLike;
  data: DataView;

  constructor(wasm: WebAssembly.Memory) {
    this.wasm = wasm;
    this.buffer = wasm.buffer;
    this.data = new DataView(this.buffer);
  }

  /** With no pages, it shows this thread what another has added, which it could otherwise miss and trap on. */
  grow(pages: number): void {
    this.wasm.grow(pages);
    this.buffer = this.wasm.buffer;
    this.data = new DataView(this.buffer);
  }

  /** Growth detaches the result, unless the memory is shared. */
  bytes(address: number, byteLength: number): Uint8Array {
    return new Uint8Array(this.buffer, address, byteLength);
  }

  /** The `run` function of one of the compiler's modules, working on this memory. */
  instantiate(module: WebAssembly.Module): (...operands: number[]) => void {
    return new WebAssembly.Instance(module, { env: { memory: this.wasm } }).exports.run as () => void;
  }
}
