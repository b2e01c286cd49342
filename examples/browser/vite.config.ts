import { defineConfig } from "vite";

// Cross-origin isolation gives the cpu device its threads. Without it the page still works, on one.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({ base: "./", server: { headers }, esbuild: { target: "es2022" } });
