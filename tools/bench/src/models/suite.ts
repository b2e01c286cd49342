import "@halyard/cpu";
import "@halyard/cpu-native";
import type { Suite } from "../harness/suite.ts";
import { chatGauges, llamaRow } from "./llama.ts";
import { resnetRow } from "./resnet.ts";

const TYPES = ["F16", "Q8_0", "Q4_0"];

/** The examples' models, beside the engines that people run them with. */
export const suite: Suite = {
  rows: [
    ...TYPES.map((type) => llamaRow("decode", type, "cpu-native", 1.1)),
    ...TYPES.map((type) => llamaRow("prefill", type, "cpu-native", 0.8)),
    resnetRow("cpu-native"),
    llamaRow("decode", "Q8_0", "cpu", 0.6),
    ...TYPES.map((type) => llamaRow("prefill", type, "cpu", 0.3)),
    resnetRow("cpu"),
  ],
  gauges: ["cpu-native", "cpu"].flatMap(chatGauges),
};
