// Finding and opening devices.

import { checkFlag, checkFunction, checkOptions, checkSize, invalid, show } from "../../base/checks.ts";
import { HalyardError, hasCode, messageOf, toHalyardError } from "../../base/error.ts";
import { closestWord, knownOptions, refuseSlip, reportSlip } from "../../base/slips.ts";
import type { DeviceImpl, DeviceOptions } from "../../contract/platform.ts";
import type { StreamImpl } from "../../contract/stream.ts";
import { type DeviceInfo, deviceInfo } from "../../runtime/device/info.ts";
import { Device } from "../device.ts";
import { CONTEXT } from "../unwrap.ts";
import { checkDescription, checkDevice, checkStream } from "./plugin-checks.ts";
import { contractClash, namesOf, type Registration, registrations } from "./registry.ts";

/** The devices of all imported backends, and for each platform that has none, the reason. */
export interface DeviceList {
  /** The devices that can be opened. Pass one's `name` to `openDevice`. */
  devices: DeviceInfo[];
  /** The platforms that have no device here, each with the reason. */
  unavailable: { platform: string; reason: string }[];
}

const PREFERRED_KINDS: readonly DeviceInfo["kind"][] = ["gpu", "cpu", "software-gpu"];
const CORE_OPTIONS = ["memoryLimit", "allocator", "trackLeaks", "checked", "onPrint", "native"];
const IMPORT_HINT = "a backend's package registers its platform when it is imported";

/** Asks every imported backend for its devices. A platform that fails does not hide the others. */
export async function listDevices(): Promise<DeviceList> {
  const list: DeviceList = { devices: [], unavailable: [] };
  for (const { devices, unavailable } of await Promise.all(registrations().map(listPlatform))) {
    list.devices.push(...devices);
    list.unavailable.push(...unavailable);
  }
  return list;
}

/**
 * Opens a device by name, such as "cpu", "webgpu" or "cuda:1", in any letter case. Import its backend first. A name
 * never falls back to another platform. With no name it opens a GPU if there is one, else a CPU, else a software GPU,
 * and among those the platform of the highest priority. Each call gives an independent Device.
 *
 * @example
 * ```ts
 * import "@halyard/cpu";
 * await using device = await openDevice("cpu", { threads: 2 });
 * ```
 */
export async function openDevice(name?: string, options?: DeviceOptions): Promise<Device> {
  if (name !== undefined && typeof name !== "string") throw invalid("name", 'a string, such as "cpu"', name);
  const given = { ...checkOptions(options) };
  if (given.memoryLimit !== undefined) checkSize(given.memoryLimit, "memoryLimit");
  if (given.allocator !== undefined) checkFunction(given.allocator, "allocator");
  checkFlag(given.trackLeaks, "trackLeaks");
  checkFlag(given.checked, "checked");
  if (given.onPrint !== undefined) checkFunction(given.onPrint, "onPrint");
  reportUnknown(given);
  if (name !== undefined) return openNamed(name, given);
  if (given.native === undefined) return openBest(given);
  throw new HalyardError("INVALID_ARGUMENT", "the option native needs the name of the platform that it belongs to");
}

/** A platform that does not list its options may have any, and then only a near miss of a known one is reported. */
function reportUnknown(options: DeviceOptions): void {
  const lists = registrations().map(({ platform }) => platform.optionNames);
  const known = [...new Set([...CORE_OPTIONS, ...lists.flatMap((names) => names ?? [])])];
  const suspects = Object.entries(options).filter(([key]) => !lists.includes(undefined) || closestWord(key, known));
  knownOptions(Object.fromEntries(suspects), known, "openDevice()", {
    onSlip: options.checked ? refuseSlip : reportSlip,
  });
}

async function listPlatform(registration: Registration): Promise<DeviceList> {
  const { name } = registration.platform;
  let reason = contractClash(registration);
  try {
    if (reason === undefined) {
      const described = await registration.platform.listDevices();
      if (!Array.isArray(described)) throw invalid("what its listDevices gives", "an array", described);
      const devices = described.map((each, index) => deviceInfo(name, index, checkDescription(each)));
      if (devices.length > 0) return { devices, unavailable: [] };
    }
  } catch (thrown) {
    reason = messageOf(thrown);
  }
  return { devices: [], unavailable: [{ platform: name, reason: reason ?? "it has no devices" }] };
}

function locate(name: string): { registration: Registration; index: number } {
  const [, platformName = "", index = "0"] = /^([^:]*)(?::(\d+))?$/.exec(name.toLowerCase()) ?? [];
  const registration = registrations().find(({ platform }) => namesOf(platform).includes(platformName));
  if (registration !== undefined) return { registration, index: Number(index) };
  const known = registrations().map(({ platform }) => platform.name);
  const platforms = known.length === 0 ? "No platform is registered" : `The platforms are ${known.join(", ")}`;
  const hint = `A name is a platform with an optional index, as in "cuda:1", and ${IMPORT_HINT}`;
  throw new HalyardError("UNAVAILABLE", `there is no device ${show(name)}. ${platforms}. ${hint}`);
}

async function openNamed(name: string, options: DeviceOptions): Promise<Device> {
  const { registration, index } = locate(name);
  // A device that the caller already has may be one that the platform could not find by itself.
  if (options.native === undefined || contractClash(registration) !== undefined) {
    const { devices, unavailable } = await listPlatform(registration);
    const [absent] = unavailable;
    if (absent !== undefined)
      throw new HalyardError("UNAVAILABLE", `${absent.platform} is unavailable: ${absent.reason}`);
    if (index >= devices.length) {
      const names = devices.map((device) => device.name).join(", ");
      throw new HalyardError("UNAVAILABLE", `there is no device ${show(name)}; its platform has ${names}`);
    }
  }
  return open(registration, index, options);
}

async function openBest(options: DeviceOptions): Promise<Device> {
  const { devices, unavailable } = await listDevices();
  const reasons = unavailable.map(({ platform, reason }) => `${platform}: ${reason}`);
  devices.sort((a, b) => PREFERRED_KINDS.indexOf(a.kind) - PREFERRED_KINDS.indexOf(b.kind));
  for (const { name } of devices) {
    try {
      const { registration, index } = locate(name);
      return await open(registration, index, options);
    } catch (error) {
      if (!hasCode(error, "UNAVAILABLE")) throw error;
      reasons.push(error.message);
    }
  }
  throw new HalyardError("UNAVAILABLE", `there is no device to open: ${reasons.join("; ") || IMPORT_HINT}`);
}

async function open({ platform }: Registration, index: number, options: DeviceOptions): Promise<Device> {
  let device: Device | undefined;
  let loss: HalyardError | undefined;
  const onLost = (cause: HalyardError): void => {
    const error = hasCode(cause, "DEVICE_LOST") ? cause : new HalyardError("DEVICE_LOST", messageOf(cause), { cause });
    loss ??= error;
    // A backend may say so in the middle of a call from core, which must not find its queues torn down on return.
    queueMicrotask(() => device?.[CONTEXT].onFailure(error));
  };
  let impl: DeviceImpl | undefined;
  let stream: StreamImpl | undefined;
  try {
    const request = { index, options, onLost };
    impl = await (options.native === undefined
      ? platform.openDevice(request)
      : platform.adoptDevice?.(options.native, request));
    if (impl === undefined && options.native !== undefined)
      throw new HalyardError("UNSUPPORTED", "its platform adopts no native device");
    if (loss !== undefined) throw loss;
    checkDevice(impl);
    stream = impl.createStream();
    checkStream(stream, impl);
    device = Device.of({ platform, impl, info: deviceInfo(platform.name, index, impl.description), options, stream });
    return device;
  } catch (thrown) {
    // What went wrong first is what the caller needs to hear, whatever the clean-up does.
    await Promise.allSettled([(async () => stream?.dispose())(), (async () => impl?.close())()]);
    const error = toHalyardError(thrown, "UNAVAILABLE", "the backend failed");
    throw new HalyardError(error.code, `cannot open ${platform.name}:${index}: ${error.message}`, { cause: thrown });
  }
}
