#!/usr/bin/env node
// Builds the addon for this system, with no CUDA toolkit. common/build.js lists the options.

import { buildAddon } from "./common/build.js";

buildAddon({
  name: "halyard-cuda",
  title: "The CUDA addon",
  obstacle: process.platform === "darwin" ? "macOS has no CUDA driver" : undefined,
});
