import type {} from "@halyard/core/kernel";
import { registerPlatform } from "@halyard/core/plugin";
import { describeDevice, OpenClDevice } from "./device.ts";
import { CL, type Handle, listHandles, loadLibrary } from "./library.ts";

declare module "@halyard/core/kernel" {
  interface NativeSources {
    /** OpenCL C with a kernel called `run`. The README gives its parameters. */
    opencl?: string;
  }
}

const REMEDY = "install an OpenCL driver, such as Debian's pocl-opencl-icd";

async function findDevices(): Promise<Handle[]> {
  await loadLibrary().catch((cause) => {
    throw new Error(`the OpenCL library did not load (${cause.message}); ${REMEDY}`, { cause });
  });
  const drivers = await listHandles("clGetPlatformIDs");
  const devices = await Promise.all(drivers.map((id) => listHandles("clGetDeviceIDs", id, CL.DEVICE_TYPE_ALL)));
  if (devices.flat().length === 0) throw new Error(`the OpenCL library found no device; ${REMEDY}`);
  return devices.flat();
}

/** One search serves every caller, since PoCL crashes if it is asked again while it starts. */
let search: Promise<Handle[]> | undefined;

registerPlatform({
  name: "opencl",
  contractVersion: 1,
  packageName: "halyard-plugin-opencl",
  // A device that another platform also reaches is better served there.
  priority: -1,

  async listDevices() {
    search ??= findDevices();
    return (await search).map(describeDevice);
  },

  async openDevice({ index }) {
    return new OpenClDevice((await search)?.[index] as Handle);
  },
});
