import type { Tensor } from "@halyard/core";
import { byteLengthOf } from "../layout.ts";
import { Loader, type LoadOptions } from "../load/loader.ts";
import { type Source, withReader } from "../source/source.ts";
import { readHeader } from "./header.ts";

/** Loads a file of `numpy.save` as a new contiguous owner, whatever its byte order and its order of axes. */
export function loadNpy(source: Source, options: LoadOptions): Promise<Tensor> {
  return Loader.run(options, (loader) =>
    withReader(source, async (reader) => {
      const stored = await readHeader(reader, reader.name);
      loader.begin(byteLengthOf(stored));
      const [[, tensor]] = (await loader.load(reader, [stored])) as [[string, Tensor]];
      return tensor;
    }),
  );
}
