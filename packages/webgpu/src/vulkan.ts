import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";

const GPU_DEVICES = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg", "/dev/mali0"];

/**
 * Whether this is Linux with no GPU, no Vulkan setting, and no driver where the loader looks for one. Dawn would then
 * print its own stack trace to every program that only lists its devices.
 */
export function plainlyLacksVulkan(): boolean {
  const { platform, env } = process;
  if (platform !== "linux" || GPU_DEVICES.some(existsSync)) return false;
  if (Object.keys(env).some((name) => name.startsWith("VK_"))) return false;
  const searchPath = [
    env.XDG_CONFIG_HOME || `${homedir()}/.config`,
    env.XDG_CONFIG_DIRS || "/etc/xdg",
    "/etc",
    env.XDG_DATA_HOME || `${homedir()}/.local/share`,
    env.XDG_DATA_DIRS || "/usr/local/share:/usr/share",
  ];
  const folders = searchPath.flatMap((roots) => roots.split(":")).map((root) => `${root}/vulkan/icd.d`);
  return !folders.some(
    (folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory() && readdirSync(folder).length > 0,
  );
}
