import type { Device } from "@halyard/core";
import { loadSafetensors } from "@halyard/io";
import { modelFiles, readJson } from "model-hub";
import type { Frame } from "preprocess";
import { type Cropping, crop } from "./crop.ts";
import { resnet } from "./resnet.ts";

interface Config {
  readonly architecture?: string;
  readonly label_names?: readonly string[];
  readonly pretrained_cfg: Cropping;
}

/** A loaded model. */
export interface Classifier {
  readonly labels: readonly string[];
  logitsOf(photo: Frame): Promise<Float32Array>;
}

const ARCHITECTURES = ["resnet18", "resnet34"];

/** timm's models on the Hub leave out the names of ImageNet's classes, so they come from a model that has them. */
async function imageNetLabels(): Promise<string[]> {
  const path = await modelFiles("microsoft/resnet-50").get("config.json");
  return Object.values((await readJson<{ id2label: Record<number, string> }>(path)).id2label);
}

/** Loads a model as timm saves one. Its memory is freed with the device. */
export async function loadClassifier(model: string, device: Device): Promise<Classifier> {
  const files = modelFiles(model);
  const {
    architecture = "unnamed",
    label_names,
    pretrained_cfg,
  } = await readJson<Config>(await files.get("config.json"));
  if (!ARCHITECTURES.includes(architecture)) {
    throw new Error(`${model} has the architecture ${architecture}; this runs timm's ${ARCHITECTURES.join(" and ")}`);
  }
  using weights = await loadSafetensors(await files.get(files.named ?? "model.safetensors"), { device });
  const forward = resnet(weights.tensors, device);
  return {
    labels: label_names ?? (weights.tensors.get("fc.bias")?.size === 1000 ? await imageNetLabels() : []),
    async logitsOf(photo) {
      using image = crop(photo, pretrained_cfg, device);
      using logits = forward(image);
      return await logits.read();
    },
  };
}
