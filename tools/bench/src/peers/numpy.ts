import { spawn, spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Trial, Unavailable } from "../harness/suite.ts";
import { PEERS } from "./install.ts";
import { NUMPY } from "./names.ts";

type Arguments = Record<string, number | readonly number[] | Float32Array | Uint8Array>;

/** A contender that is the function `work` of peers/numpy_rows.py. Python times it, so the pipe costs it nothing. */
export function numPy(work: string, makeArguments: () => Arguments, { threads = 1 } = {}) {
  return async (): Promise<Trial> => {
    const python = process.env.PYTHON ?? "python3";
    const version = spawnSync(python, ["-c", "import numpy; print(numpy.__version__)"], { encoding: "utf8" });
    if (version.status !== 0) throw new Unavailable(`${python} cannot import numpy; set PYTHON to one that can`);

    const folder = await mkdtemp(join(tmpdir(), "halyard-bench-"));
    const described: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(makeArguments())) {
      const isArray = ArrayBuffer.isView(value);
      if (isArray) await writeFile(join(folder, name), value);
      described[name] = isArray ? { dtype: value instanceof Float32Array ? "float32" : "uint8" } : value;
    }
    const script = fileURLToPath(new URL("numpy_rows.py", PEERS));
    // These two would keep OpenBLAS from choosing the best code for this processor.
    const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...inherited } = process.env;
    const child = spawn(python, [script, work, folder, JSON.stringify(described)], {
      stdio: ["pipe", "pipe", "inherit"],
      // OpenBLAS's threads otherwise spin on into the next contender's turn.
      env: { ...inherited, OPENBLAS_NUM_THREADS: `${threads}`, OPENBLAS_THREAD_TIMEOUT: "22" },
    });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    async function ask(command: "run" | "save"): Promise<string> {
      child.stdin.write(`${command}\n`);
      const { done, value } = await lines.next();
      if (done) throw new Error("Python ended early");
      return value;
    }

    let elapsedMs = Number.NaN;
    return {
      threads,
      note: `${NUMPY} ${version.stdout.trim()}`,
      async run() {
        elapsedMs = Number(await ask("run"));
      },
      elapsedMs: () => elapsedMs,
      async result() {
        const bytes = await readFile(await ask("save"));
        return new Float32Array(bytes.buffer, bytes.byteOffset, bytes.byteLength / 4);
      },
      close: () => rm(folder, { recursive: true }),
    };
  };
}
