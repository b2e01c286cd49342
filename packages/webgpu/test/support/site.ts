import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { build, preview } from "vite";

const ISOLATION = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

/** Builds the Vite project in `folder`, as a user would. */
export async function buildPages(folder: URL) {
  const outDir = await mkdtemp(join(tmpdir(), "halyard-site-"));
  const config = {
    root: fileURLToPath(folder),
    logLevel: "warn",
    build: { outDir, emptyOutDir: true, chunkSizeWarningLimit: 1000 },
  } as const;
  await build(config);
  const servers = [];
  return {
    outDir,
    /** Serves the pages on loopback, and gives their address. `onPost` takes the JSON that a page posts there. */
    async serve({ isolated, onPost = (_: unknown) => {} }) {
      const takePosts = async (request, response, next) => {
        if (request.method !== "POST") return next();
        onPost(await json(request));
        response.end();
      };
      const server = await preview({
        ...config,
        plugins: [{ name: "posts", configurePreviewServer: ({ middlewares }) => void middlewares.use(takePosts) }],
        preview: { host: "127.0.0.1", port: 0, headers: isolated ? ISOLATION : {} },
      });
      servers.push(server);
      return server.resolvedUrls.local[0];
    },
    async close() {
      await Promise.all(servers.map((server) => server.close()));
      await rm(outDir, { recursive: true });
    },
  };
}
