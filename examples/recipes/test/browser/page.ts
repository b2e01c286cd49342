// The release check calls these one at a time. Each rejects if its recipe is wrong.

Object.assign(globalThis, {
  recipes: {
    "onnx-web": async () => (await import("./onnx-web.ts")).check(),
    three: async () => (await import("./three.ts")).check(),
    video: async () => (await import("./video.ts")).check(),
  },
});
