#!/usr/bin/env node
// Builds the addon for this system. common/build.js lists the options.

import { buildAddon } from "./common/build.js";

buildAddon({
  name: "halyard-cpu",
  title: "The cpu-native addon",
  obstacle: process.platform === "win32" ? "it needs Linux or macOS" : undefined,
});
