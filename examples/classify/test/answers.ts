import { fileURLToPath } from "node:url";
import { loadNpz } from "@halyard/io";
import { readFrame } from "preprocess/files";
import { largestDifference } from "../../hub/test/support.ts";
import { loadClassifier } from "../src/model.ts";

export const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** One of the arrays that fixtures/make.py got from PyTorch. */
export async function reference(name: string, device) {
  using file = await loadNpz(fixture("references.npz"), { device });
  return await file.tensors.get(name).read();
}

/** The largest difference from each of the references, of a model's logits for the cat. */
export async function errorsOf(model: string, references: string[], device) {
  const logits = await (await loadClassifier(model, device)).logitsOf(await readFrame(fixture("cat.png")));
  return Promise.all(references.map(async (name) => largestDifference(logits, await reference(name, device))));
}
