globalThis.TextEncoder = require("node:util").TextEncoder;
globalThis.MessageChannel = require("node:worker_threads").MessageChannel;
globalThis.setImmediate = require("node:timers").setImmediate;
