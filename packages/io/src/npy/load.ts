import type { Tensor } from "@halyard/core";
import { checkLimit } from "../limits.ts";
import { unsupportedDType } from "../listing.ts";
import { Loader, type LoadOptions } from "../load/loader.ts";
import { type Source, withReader } from "../source/source.ts";
import { readHeader } from "./header.ts";

/** Loads a file of `numpy.save` as a new contiguous owner, whatever its byte order and its order of axes. */
export function loadNpy(source: Source, options: LoadOptions): Promise<Tensor> {
  return Loader.run(options, (loader) =>
    withReader(source, async (reader) => {
      const { name } = reader;
      const entry = await readHeader(reader);
      const { dtype } = entry;
      if (dtype === undefined) throw unsupportedDType(name, entry, "convert it with NumPy's astype");
      checkLimit(name, entry.shape.length, "dimensions");
      loader.begin(entry.byteLength);
      const [[, tensor]] = (await loader.load(reader, [{ ...entry, name, dtype }])) as [[string, Tensor]];
      return tensor;
    }),
  );
}
