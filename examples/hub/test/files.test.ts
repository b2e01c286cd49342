import { once } from "node:events";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { modelFiles, readJson } from "../src/index.ts";

let folder: string;
let hub: Awaited<ReturnType<typeof startHub>>;

/** A test double of the Hub, with one model. */
async function startHub() {
  const state = { sha: "abc123", cuts: false, requests: [], tokens: [] };
  const server = createServer(({ url, headers }, response) => {
    state.requests.push(url);
    state.tokens.push(headers.authorization);
    if (url === "/api/models/us/model") {
      response.end(JSON.stringify({ sha: state.sha, siblings: [{ rfilename: "weights.gguf" }] }));
    } else if (url !== "/us/model/resolve/abc123/weights.gguf") response.writeHead(404).end();
    else if (state.cuts) response.writeHead(200, { "content-length": 7 }).write("wei", () => response.destroy());
    else response.end("weights");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}`);
  return Object.assign(state, { stop: () => server.close().closeAllConnections() });
}

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "halyard-hub-"));
  vi.stubEnv("HF_HUB_CACHE", folder);
  vi.stubEnv("HF_TOKEN", "");
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  hub = await startHub();
});
afterEach(async () => {
  hub.stop();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  await rm(folder, { recursive: true });
});

test("a file is downloaded once, into the usual cache, and what a model lacks is asked once too", async () => {
  for (const _ of ["cold", "warm"]) {
    const files = modelFiles("us/model/weights.gguf");
    const path = await files.get(files.named);
    expect(path).toBe(join(folder, "models--us--model/snapshots/abc123/weights.gguf"));
    expect(await readFile(path, "utf8")).toBe("weights");
    await expect(files.get("config.json")).rejects.toThrow("us/model/weights.gguf has no config.json");
    expect(hub.requests).toHaveLength(2);
  }
  expect(await readFile(join(folder, "models--us--model/refs/main"), "utf8")).toBe("abc123");
  expect(process.stderr.write).toHaveBeenCalledWith("Downloading weights.gguf");
});

test("a cut download leaves no file, and the next try works", async () => {
  hub.cuts = true;
  await expect(modelFiles("us/model").get("weights.gguf")).rejects.toThrow(/weights.gguf was cut after .*: try again/);
  expect(await readdir(join(folder, "models--us--model/snapshots/abc123"))).toEqual([]);
  hub.cuts = false;
  expect(await readFile(await modelFiles("us/model").get("weights.gguf"), "utf8")).toBe("weights");
});

test("no network, and an unknown name, say what to do", async () => {
  await expect(modelFiles("us/other").get("a")).rejects.toThrow("answered 404 for us/other: check the name");
  hub.stop();
  await expect(modelFiles("us/model").get("a")).rejects.toThrow(/not in the cache, and .* cannot be reached/);
  expect(await readdir(folder)).toEqual([]);
});

test("HF_TOKEN is sent", async () => {
  vi.stubEnv("HF_TOKEN", "secret");
  await modelFiles("us/model").get("weights.gguf");
  expect(hub.tokens).toEqual(["Bearer secret", "Bearer secret"]);
});

test("no name leads outside the model's folder", async () => {
  await expect(modelFiles("us/model").get("../weights.gguf")).rejects.toThrow("outside its folder");
  hub.sha = "../..";
  await expect(modelFiles("us/model").get("weights.gguf")).rejects.toThrow("outside its folder");
  expect(await readdir(folder)).toEqual([]);
});

test("a folder or a file is used where it lies, and a path that is missing is no name on the Hub", async () => {
  const path = join(folder, "größe 1", "config.json");
  await mkdir(join(path, ".."));
  await writeFile(path, '\ufeff{"a": 1}\r\n');
  expect(await readJson(await modelFiles(join(path, "..")).get("config.json"))).toEqual({ a: 1 });
  expect(modelFiles(path).named).toBe("config.json");
  await writeFile(path, "{");
  await expect(readJson(path)).rejects.toThrow(`${path} is no JSON`);
  for (const missing of ["models/tiny.gguf", "./a/b", "model", ""]) {
    expect(() => modelFiles(missing)).toThrow("is no file or folder");
  }
  expect(hub.requests).toEqual([]);
});
