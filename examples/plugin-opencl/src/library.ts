// The system's OpenCL library, and its statuses as errors.

import { promisify } from "node:util";
import { HalyardError } from "@halyard/core";
import type { LibraryHandle } from "koffi";

/** A cl_mem, cl_event or other OpenCL object. */
export type Handle = bigint;

/** The constants of CL/cl.h that are used here. */
export const CL = {
  DEVICE_TYPE_CPU: 2,
  DEVICE_TYPE_ALL: 0xffffffff,
  DEVICE_TYPE: 0x1000,
  DEVICE_MAX_WORK_GROUP_SIZE: 0x1004,
  DEVICE_MAX_MEM_ALLOC_SIZE: 0x1010,
  DEVICE_IMAGE2D_MAX_WIDTH: 0x1011,
  DEVICE_IMAGE2D_MAX_HEIGHT: 0x1012,
  DEVICE_LOCAL_MEM_SIZE: 0x1023,
  DEVICE_NAME: 0x102b,
  DEVICE_DOUBLE_FP_CONFIG: 0x1032,
  QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE: 1,
  QUEUE_PROFILING_ENABLE: 2,
  QUEUE_CONTEXT: 0x1090,
  QUEUE_PROPERTIES: 0x1093,
  MEM_READ_WRITE: 1,
  MEM_OBJECT_BUFFER: 0x10f0,
  MEM_OBJECT_IMAGE2D: 0x10f1,
  MEM_TYPE: 0x1100,
  MEM_SIZE: 0x1102,
  MEM_CONTEXT: 0x1106,
  IMAGE_FORMAT: 0x1110,
  IMAGE_WIDTH: 0x1114,
  IMAGE_HEIGHT: 0x1115,
  PROGRAM_BUILD_LOG: 0x1183,
  KERNEL_WORK_GROUP_SIZE: 0x11b0,
  EVENT_CONTEXT: 0x11d4,
  PROFILING_COMMAND_END: 0x1283,
} as const;

const INFO = "uint, size_t, void *, void *";
const EVENTS = "uint, void *, void *";

/** Each function's parameters. One named `clCreate…` gives a handle, and takes a last parameter for its status. */
const SIGNATURES = {
  clGetPlatformIDs: "uint, void *, void *",
  clGetDeviceIDs: "void *, uint64, uint, void *, void *",
  clGetDeviceInfo: `void *, ${INFO}`,
  clCreateContext: "void *, uint, void *, void *, void *",
  clReleaseContext: "void *",
  clCreateCommandQueue: "void *, void *, uint64",
  clGetCommandQueueInfo: `void *, ${INFO}`,
  clRetainCommandQueue: "void *",
  clReleaseCommandQueue: "void *",
  clFlush: "void *",
  clCreateBuffer: "void *, uint64, size_t, void *",
  clCreateImage: "void *, uint64, void *, void *, void *",
  clGetMemObjectInfo: `void *, ${INFO}`,
  clGetImageInfo: `void *, ${INFO}`,
  clRetainMemObject: "void *",
  clReleaseMemObject: "void *",
  clCreateProgramWithSource: "void *, uint, const char **, void *",
  clBuildProgram: "void *, uint, void *, const char *, void *, void *",
  clGetProgramBuildInfo: `void *, void *, ${INFO}`,
  clReleaseProgram: "void *",
  clCreateKernel: "void *, const char *",
  clGetKernelWorkGroupInfo: `void *, void *, ${INFO}`,
  clSetKernelArg: "void *, uint, size_t, void *",
  clReleaseKernel: "void *",
  clWaitForEvents: "uint, void *",
  clGetEventInfo: `void *, ${INFO}`,
  clGetEventProfilingInfo: `void *, ${INFO}`,
  clRetainEvent: "void *",
  clReleaseEvent: "void *",
  clEnqueueWriteBuffer: `void *, void *, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueReadBuffer: `void *, void *, uint, size_t, size_t, void *, ${EVENTS}`,
  clEnqueueCopyBuffer: `void *, void *, void *, size_t, size_t, size_t, ${EVENTS}`,
  clEnqueueFillBuffer: `void *, void *, void *, size_t, size_t, size_t, ${EVENTS}`,
  clEnqueueCopyImage: `void *, void *, void *, size_t *, size_t *, size_t *, ${EVENTS}`,
  clEnqueueCopyImageToBuffer: `void *, void *, void *, size_t *, size_t *, size_t, ${EVENTS}`,
  clEnqueueCopyBufferToImage: `void *, void *, void *, size_t, size_t *, size_t *, ${EVENTS}`,
  clEnqueueNDRangeKernel: `void *, void *, uint, size_t *, size_t *, size_t *, ${EVENTS}`,
  clEnqueueMarkerWithWaitList: `void *, ${EVENTS}`,
  clEnqueueBarrierWithWaitList: `void *, ${EVENTS}`,
};

export type FunctionName = keyof typeof SIGNATURES;

const LIBRARY_NAMES: Partial<Record<string, string>> = {
  darwin: "/System/Library/Frameworks/OpenCL.framework/OpenCL",
  win32: "OpenCL.dll",
};

/** The statuses that a user can cause. */
const REASONS: Partial<Record<number, string>> = {
  [-4]: "the device is out of memory",
  [-10]: "the device has no images of this format",
  [-46]: "the source has no kernel called run",
  [-49]: "the kernel has too few parameters",
  [-51]: "one of the kernel's parameters has another size than its argument",
  [-52]: "the kernel has too many parameters",
};

const MAX_LISTED = 256;
const STACK_BYTES = 8 << 20;
const MAX_CALLS_OFF_LOOP = 32;

let functions: Record<FunctionName, ReturnType<LibraryHandle["func"]>>;

/** Must resolve before anything else here is called. */
export async function loadLibrary(): Promise<void> {
  const { config, load } = await import("koffi");
  // The driver's compiler recurses, and overflows the 128 KiB that koffi gives a call off the event loop.
  if (config().async_stack_size !== STACK_BYTES) config({ async_stack_size: STACK_BYTES });
  const library = load(LIBRARY_NAMES[process.platform] ?? "libOpenCL.so.1");
  const declared = Object.entries(SIGNATURES).map(([name, parameters]) => [
    name,
    library.func(name.startsWith("clCreate") ? `void *${name}(${parameters}, int *)` : `int ${name}(${parameters})`),
  ]);
  functions = Object.fromEntries(declared);
}

function check(name: FunctionName, status = 0): void {
  if (status === 0) return;
  const message = `${name} failed with OpenCL status ${status}${status in REASONS ? `: ${REASONS[status]}` : ""}`;
  // A driver may put off an allocation until its first use. Core gives any other error the code that fits the call.
  throw status === -4 ? new HalyardError("OUT_OF_MEMORY", message) : new Error(message);
}

/** Calls a function that returns at once, and gives its status. */
export function attempt(name: FunctionName, ...args: unknown[]): number {
  return functions[name](...args);
}

export function call(name: FunctionName, ...args: unknown[]): void {
  check(name, attempt(name, ...args));
}

const backlog: (() => void)[] = [];
let callsOffLoop = 0;

/** Calls a function that blocks, on one of libuv's threads. */
export async function callOffLoop(name: FunctionName, ...args: unknown[]): Promise<void> {
  // koffi refuses calls past a limit of its own, where a user may await any number of events.
  if (++callsOffLoop > MAX_CALLS_OFF_LOOP) await new Promise<void>((resume) => backlog.push(resume));
  try {
    check(name, await promisify(functions[name].async)(...args));
  } finally {
    callsOffLoop--;
    backlog.shift()?.();
  }
}

export function create(name: FunctionName & `clCreate${string}`, ...args: unknown[]): Handle {
  const status = new Int32Array(1);
  const handle = functions[name](...args, status);
  check(name, status[0]);
  return handle;
}

/** A `cl…Info` property of up to 64 bits. */
export function numberInfo(name: FunctionName & `${string}Info`, ...args: unknown[]): bigint {
  const value = Buffer.alloc(8);
  call(name, ...args, value.length, value, null);
  return value.readBigUInt64LE();
}

export function textInfo(name: FunctionName & `${string}Info`, ...args: unknown[]): string {
  const length = new Uint32Array(2);
  call(name, ...args, 0, null, length);
  const text = Buffer.alloc(length[0] ?? 0);
  call(name, ...args, text.length, text, null);
  return text.toString().replace("\0", "").trim();
}

/** What a `cl…IDs` function lists. The first call starts the drivers, and an empty list comes as a failure. */
export async function listHandles(name: FunctionName & `${string}IDs`, ...args: unknown[]): Promise<Handle[]> {
  const handles = new BigUint64Array(MAX_LISTED);
  await callOffLoop(name, ...args, handles.length, handles, null).catch(() => handles.fill(0n));
  return [...handles].filter((handle) => handle !== 0n);
}
