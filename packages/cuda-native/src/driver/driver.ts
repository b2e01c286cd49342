import { HalyardError } from "@halyard/core";
import { type Addon, type Gpu, loadAddon, messageOf, statusOf } from "./addon.ts";

const OLDEST_VERSION = 12000;

/** The driver, loaded and initialised. */
export interface Driver {
  readonly addon: Addon;
  /** The newest CUDA that it runs: 12040 for 12.4. */
  readonly version: number;
  readonly gpus: readonly Gpu[];
}

const REMEDIES: Readonly<Record<string, string>> = {
  CUDA_ERROR_NO_DEVICE: "Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it",
  CUDA_ERROR_STUB_LIBRARY: "Take the CUDA toolkit's stubs folder off the library path, and install the NVIDIA driver",
  CUDA_ERROR_SYSTEM_DRIVER_MISMATCH: "Restart the machine, so that the kernel loads the driver that is installed",
};

/** "12.4" for 12040. */
export function versionText(version: number): string {
  return `${Math.floor(version / 1000)}.${(version % 1000) / 10}`;
}

async function start(): Promise<Driver> {
  const addon = loadAddon();
  const library = process.env.HALYARD_CUDA_DRIVER || (process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1");
  const { version, gpus } = await addon.startDriver(library).catch((cause) => {
    const status = statusOf(cause);
    const message =
      status === undefined
        ? `the NVIDIA driver (libcuda) did not load: ${messageOf(cause)}. Install the driver, release 525 or later; ` +
          "in a container, pass the GPU through, as `docker run --gpus all` does"
        : `the NVIDIA driver did not start: ${messageOf(cause)}. ${REMEDIES[status] ?? "Check that nvidia-smi runs"}`;
    throw new HalyardError("UNAVAILABLE", message, { cause });
  });
  if (version < OLDEST_VERSION) {
    const message = `the NVIDIA driver runs CUDA ${versionText(version)}, but 12.0 is needed. Install release 525 or later`;
    throw new HalyardError("UNAVAILABLE", message);
  }
  return { addon, version, gpus };
}

let started: Promise<Driver> | undefined;

/** Rejects with UNAVAILABLE, giving the reason and the remedy, and then tries again at the next call. */
export function startDriver(): Promise<Driver> {
  started ??= start().catch((error) => {
    started = undefined;
    throw error;
  });
  return started;
}
