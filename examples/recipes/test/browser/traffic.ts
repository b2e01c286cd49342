// Watches what a page asks of WebGPU. Every call still reaches the browser.

type Resource = GPUBuffer | GPUTexture;

const TRANSFERS = [
  [GPUBuffer.prototype, ["mapAsync", "getMappedRange"]],
  [GPUQueue.prototype, ["writeBuffer", "writeTexture", "copyExternalImageToTexture"]],
  [
    GPUCommandEncoder.prototype,
    ["copyBufferToBuffer", "copyBufferToTexture", "copyTextureToBuffer", "copyTextureToTexture"],
  ],
] as const;

/** The buffers and textures among a call's receiver and arguments, where a copy's may lie one level down. */
function resourcesOf(values: unknown[]): unknown[] {
  return values.flatMap((value) => [value, Object(value).texture, Object(value).buffer]);
}

/** Runs `work`, and names each call by which it copied or mapped one of `resources`. */
export async function transfersOf(resources: readonly Resource[], work: () => Promise<void>): Promise<string[]> {
  const calls: string[] = [];
  const restorers = TRANSFERS.flatMap(([prototype, names]) =>
    names.map((name) => {
      const original = Reflect.get(prototype, name);
      Reflect.set(prototype, name, function (this: unknown, ...args: unknown[]) {
        if (resourcesOf([this, ...args]).some((each) => resources.includes(each as Resource))) calls.push(name);
        return original.apply(this, args);
      });
      return () => Reflect.set(prototype, name, original);
    }),
  );
  try {
    await work();
  } finally {
    for (const restore of restorers) restore();
  }
  return calls;
}
