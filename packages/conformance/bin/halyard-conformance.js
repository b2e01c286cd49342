#!/usr/bin/env node
// A package manager links a command only if its file exists at install time, which in a checkout is before the build.
import "../dist/command.js";
