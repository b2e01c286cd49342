import type { Case } from "../harness/case.ts";
import { deviceCases } from "./devices.ts";
import { guestCases } from "./guest.ts";
import { imageCases } from "./images/images.ts";
import { interopCases } from "./interop.ts";
import { diagnosticCases } from "./kernels/diagnostics.ts";
import { kernelCases } from "./kernels/index.ts";
import { allocationCases } from "./memory/allocation.ts";
import { argumentCases } from "./memory/arguments.ts";
import { byteCases } from "./memory/bytes.ts";
import { containerCases } from "./memory/containers.ts";
import { leakCases } from "./memory/leaks.ts";
import { lifetimeCases } from "./memory/lifetime.ts";
import { mappingCases } from "./memory/mapping.ts";
import { reuseCases } from "./memory/reuse.ts";
import { eventAndTaskCases } from "./order/events.ts";
import { failureCases } from "./order/failures.ts";
import { graphCases } from "./order/graphs.ts";
import { hostWorkCases } from "./order/host-work.ts";
import { profileCases } from "./order/profiles.ts";
import { programOrderCases } from "./order/program-order.ts";
import { randomProgramCases } from "./order/random-programs.ts";
import { twoDeviceCases } from "./order/two-devices.ts";
import { castCases } from "./tensors/casts.ts";
import { stridedCases } from "./tensors/strided.ts";
import { tensorCases } from "./tensors/tensors.ts";
import { viewCases } from "./tensors/views.ts";

/** The basics come first, so that a new backend's first failure is near its cause. */
export const allCases: readonly Case[] = [
  ...byteCases,
  ...argumentCases,
  ...deviceCases,
  ...programOrderCases,
  ...eventAndTaskCases,
  ...failureCases,
  ...hostWorkCases,
  ...lifetimeCases,
  ...reuseCases,
  ...allocationCases,
  ...mappingCases,
  ...containerCases,
  ...leakCases,
  ...interopCases,
  ...imageCases,
  ...twoDeviceCases,
  ...tensorCases,
  ...stridedCases,
  ...viewCases,
  ...castCases,
  ...kernelCases,
  ...diagnosticCases,
  ...graphCases,
  ...profileCases,
  ...randomProgramCases,
  ...guestCases,
];
