// The backends that the kits run on, and what each needs of the machine.

import { join } from "node:path";
import { listDevices } from "@halyard/core";
import "halyard-plugin-opencl";
import { doubleEnvironment, MISSING } from "../../../../packages/cuda-native/test/double/build.ts";
import buildCudaDouble from "../../../../packages/cuda-native/test/support/setup.ts";
import { COMPONENTS } from "../../../../packages/webgpu/test/support/components.ts";
import { RELEASED } from "../../src/compatibility/released.ts";

const { swiftshader } = COMPONENTS;

const cpu = { module: "@halyard/cpu", skips: /has no (pinned|managed) memory|has no native handles/ };

const opencl = {
  module: "halyard-plugin-opencl",
  skips: /has no (pinned|managed) memory|has no memory that the host can address/,
  missing: (await listDevices()).unavailable.find(({ platform }) => platform === "opencl")?.reason,
};

/** `missing` says why a backend cannot run here, and `prepare` builds what it needs. */
export const CURRENT_BACKENDS = {
  cpu,
  webgpu: {
    module: "@halyard/webgpu",
    env: { VK_ICD_FILENAMES: swiftshader.path },
    skips:
      /has no (pinned|managed) memory|has no memory that the host can address|runs no kernels on \w+64|WGSL promises nothing/,
    missing: swiftshader.path === undefined ? swiftshader.remedy : undefined,
  },
  cuda: {
    module: "@halyard/cuda-native",
    env: doubleEnvironment(),
    skips: /has no native handles for wrapImage/,
    missing: MISSING,
    prepare: buildCudaDouble,
  },
  opencl,
};

export const RELEASED_BACKENDS = {
  cpu: { ...cpu, module: join(RELEASED, "packages/cpu/dist/node.js") },
  opencl: { ...opencl, module: join(RELEASED, "examples/plugin-opencl/dist/index.js") },
};
