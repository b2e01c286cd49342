import type { Range } from "../memory/range.ts";

/** What a shader's variable is bound to. A range starts on the binding alignment and ends on a word. */
export type Binding = Range | GPUTextureView;

const CAPACITY = 4096;

/** Reuses bind groups, which cost several dispatches to create. */
export class BindGroups {
  readonly #device: GPUDevice;
  readonly #groups = new Map<string, GPUBindGroup>();
  readonly #ids = new WeakMap<object, number>();
  #nextId = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  get(layout: GPUBindGroupLayout, bindings: readonly Binding[]): GPUBindGroup {
    let key = `${this.#idOf(layout)}`;
    for (const binding of bindings) {
      key +=
        "buffer" in binding
          ? ` ${this.#idOf(binding.buffer)}:${binding.byteOffset}:${binding.byteLength}`
          : ` ${this.#idOf(binding)}`;
    }
    let group = this.#groups.get(key);
    if (group === undefined) {
      group = this.#device.createBindGroup({ layout, entries: bindings.map(toEntry) });
      if (this.#groups.size === CAPACITY) this.clear();
      this.#groups.set(key, group);
    }
    return group;
  }

  /** Lets go of every group, and so of the buffers and textures in them. */
  clear(): void {
    this.#groups.clear();
  }

  #idOf(object: object): number {
    let id = this.#ids.get(object);
    if (id === undefined) {
      id = this.#nextId++;
      this.#ids.set(object, id);
    }
    return id;
  }
}

function toEntry(bound: Binding, binding: number): GPUBindGroupEntry {
  const resource =
    "buffer" in bound ? { buffer: bound.buffer, offset: bound.byteOffset, size: bound.byteLength } : bound;
  return { binding, resource };
}
