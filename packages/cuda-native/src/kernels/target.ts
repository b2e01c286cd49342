// Which architecture NVRTC compiles for. Architectures are numbers: 90 for compute capability 9.0.

import type { Nvrtc } from "../driver/addon.ts";

/** NVIDIA's Tegra chips are numbered among the other GPUs, but share machine code neither with them nor each other. */
const TEGRA_ARCHITECTURES: readonly number[] = [72, 87, 101, 110];

/** 12 for the version 12040. */
export const majorOf = (version: number) => Math.floor(version / 1000);
const generationOf = (architecture: number) => Math.floor(architecture / 10);

/**
 * Such as "sm_90" for a cubin or "compute_90" for PTX, or undefined if this NVRTC cannot serve that GPU and driver.
 * A cubin runs on later GPUs of its own generation. Any later GPU runs PTX, but only if the driver, which compiles it,
 * is no older than the NVRTC that wrote it.
 */
export function chooseTarget(
  nvrtc: Pick<Nvrtc, "version" | "architectures">,
  architecture: number,
  driverVersion: number,
): string | undefined {
  if (majorOf(nvrtc.version) > majorOf(driverVersion)) return undefined;
  if (nvrtc.architectures.includes(architecture)) return `sm_${architecture}`;
  const earlier = nvrtc.architectures.filter((other) => other < architecture && !TEGRA_ARCHITECTURES.includes(other));
  if (earlier.length === 0) return undefined;
  const nearest = Math.max(...earlier);
  const runsCubin = generationOf(nearest) === generationOf(architecture) && !TEGRA_ARCHITECTURES.includes(architecture);
  if (runsCubin) return `sm_${nearest}`;
  return nvrtc.version <= driverVersion ? `compute_${nearest}` : undefined;
}
