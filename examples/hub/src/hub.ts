// Downloads into the cache of Hugging Face's own clients, and finds what they have put there. The cache holds
//   models--OWNER--NAME/refs/main                the revision
//   models--OWNER--NAME/snapshots/REVISION/FILE
//   models--OWNER--NAME/.no_exist/REVISION/FILE  empty, for a file that the model is known to lack

import { createWriteStream, existsSync, rmSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";

interface Listing {
  readonly sha: string;
  readonly siblings: readonly { readonly rfilename: string }[];
}

function cacheFolder(): string {
  const { HF_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  return HF_HUB_CACHE || join(HF_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface"), "hub");
}

async function request(name: string, path: string): Promise<Response> {
  const { HF_ENDPOINT, HF_TOKEN } = process.env;
  const url = new URL(`${(HF_ENDPOINT || "https://huggingface.co").replace(/\/$/, "")}/${path}`);
  const headers: Record<string, string> = HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN}` } : {};
  const response = await fetch(url, { headers }).catch((cause) => {
    const remedy = "connect once to download it, or give --model a folder";
    throw new Error(`${name} is not in the cache, and ${url.host} cannot be reached: ${remedy}`, { cause });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const remedy = response.status < 429 ? "check the name, and set HF_TOKEN if the model is gated" : "try again later";
  throw new Error(`${url.host} answered ${response.status} for ${name}: ${remedy}`);
}

async function create(path: string, text = ""): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
}

/** The file appears only when it is whole. */
async function save(response: Response, path: string): Promise<void> {
  const partial = `${path}.${process.pid}.incomplete`;
  const totalBytes = Number(response.headers.get("content-length"));
  const megabytes = (bytes: number) => (bytes / 1e6).toFixed(0);
  async function* withProgress(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    const title = `Downloading ${basename(path)}`;
    process.stderr.write(title);
    try {
      for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
        bytes += chunk.length;
        if (process.stderr.isTTY && totalBytes > 1e6) {
          process.stderr.write(`\r${title}: ${megabytes(bytes)} of ${megabytes(totalBytes)} MB`);
        }
        yield chunk;
      }
    } catch (cause) {
      throw new Error(`the download of ${basename(path)} was cut after ${megabytes(bytes)} MB: try again`, { cause });
    } finally {
      process.stderr.write("\n");
    }
  }
  function abandon(): void {
    rmSync(partial, { force: true });
    process.kill(process.pid, "SIGINT");
  }
  await create(partial);
  process.once("SIGINT", abandon);
  try {
    await pipeline(withProgress(), createWriteStream(partial));
    await rename(partial, path);
  } finally {
    process.off("SIGINT", abandon);
    await rm(partial, { force: true });
  }
}

/** Gives a function that finds a file of the model `owner/name`. It asks the Hub only about what the cache lacks. */
export function hubFinder(name: string): (file: string) => Promise<string | undefined> {
  const folder = join(cacheFolder(), `models--${name.replace("/", "--")}`);
  const reference = join(folder, "refs", "main");
  let listing: Promise<Listing> | undefined;
  const list = () => {
    listing ??= request(name, `api/models/${name}`).then((response) => response.json() as Promise<Listing>);
    return listing;
  };

  return async (file) => {
    const revision = existsSync(reference) ? await readFile(reference, "utf8") : (await list()).sha;
    if (!/^\w+$/.test(revision) || file !== basename(file)) {
      throw new Error(`${name} names a path outside its folder: ${JSON.stringify(`${revision}/${file}`)}`);
    }
    if (!existsSync(reference)) await create(reference, revision);
    const [path, absence] = [join(folder, "snapshots", revision, file), join(folder, ".no_exist", revision, file)];
    if (existsSync(path)) return path;
    if (existsSync(absence)) return undefined;
    if (!(await list()).siblings.some(({ rfilename }) => rfilename === file)) {
      await create(absence);
      return undefined;
    }
    await save(await request(name, `${name}/resolve/${revision}/${encodeURIComponent(file)}`), path);
    return path;
  };
}
