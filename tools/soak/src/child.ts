// Runs one scenario. It has a process to itself, so that its memory is its own and a crash is only its failure.

import "./backends.ts";
import { SCENARIOS } from "./scenarios/index.ts";

const [name = "", device = "", seed, scale] = process.argv.slice(2);
const figures = await SCENARIOS.get(name)?.({
  device,
  seed: Number(seed),
  scale: Number(scale),
  progress: console.log,
});
console.log(figures);
