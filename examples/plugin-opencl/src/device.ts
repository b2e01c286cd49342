import type { ImageDescription } from "@halyard/core";
import {
  type AllocationRequest,
  type Block,
  type DeviceDescription,
  type DeviceImpl,
  DTYPES,
  type ExtendedProgram,
  type KernelFeatures,
  type NativeProgram,
  printKernel,
} from "@halyard/core/plugin";
import { kernelFeatures, OPENCL_C } from "./dialect.ts";
import { buildKernel, type Kernel } from "./kernel.ts";
import { CL, call, callOffLoop, create, type FunctionName, type Handle, numberInfo, textInfo } from "./library.ts";
import { createImage, describeImage, Image, Memory } from "./memory.ts";
import { Event, type OpenClTypes, Stream } from "./stream.ts";

export function describeDevice(device: Handle): DeviceDescription {
  const info = (property: number) => Number(numberInfo("clGetDeviceInfo", device, property));
  const maxBufferBytes = info(CL.DEVICE_MAX_MEM_ALLOC_SIZE);
  return {
    description: textInfo("clGetDeviceInfo", device, CL.DEVICE_NAME),
    kind: info(CL.DEVICE_TYPE) & CL.DEVICE_TYPE_CPU ? "cpu" : "gpu",
    memoryKinds: ["device"],
    kernelDTypes: DTYPES.filter((dtype) => dtype !== "float64" || info(CL.DEVICE_DOUBLE_FP_CONFIG) !== 0),
    limits: {
      maxBufferBytes,
      maxKernelArgumentBytes: maxBufferBytes,
      // Every driver takes this many written images, and their arguments leave room for sizes and strides.
      maxKernelArrays: 8,
      maxImageSide: Math.min(info(CL.DEVICE_IMAGE2D_MAX_WIDTH), info(CL.DEVICE_IMAGE2D_MAX_HEIGHT)),
    },
  };
}

function checkAdoptable(holds: boolean, wanted: string): void {
  if (!holds) throw new Error(`opencl adopts only ${wanted}`);
}

/** A context of its own on one device. */
export class OpenClDevice implements DeviceImpl<OpenClTypes> {
  readonly description: DeviceDescription;
  readonly kernelFeatures: KernelFeatures;
  readonly native: { readonly context: Handle; readonly device: Handle };

  constructor(device: Handle) {
    const info = (property: number) => Number(numberInfo("clGetDeviceInfo", device, property));
    this.description = describeDevice(device);
    this.kernelFeatures = kernelFeatures(info(CL.DEVICE_MAX_WORK_GROUP_SIZE), info(CL.DEVICE_LOCAL_MEM_SIZE));
    this.native = { context: create("clCreateContext", null, 1, BigUint64Array.of(device), null, null), device };
  }

  allocate({ byteLength }: AllocationRequest): Memory {
    return new Memory(create("clCreateBuffer", this.native.context, CL.MEM_READ_WRITE, byteLength, null));
  }

  createImage(description: ImageDescription): Image {
    return createImage(this.native.context, description);
  }

  createStream(): Stream {
    const { context, device } = this.native;
    return new Stream(create("clCreateCommandQueue", context, device, CL.QUEUE_PROFILING_ENABLE));
  }

  compile(program: ExtendedProgram): Promise<Kernel> {
    const parameters = [...program.arrays, ...program.images, ...program.scalars];
    return buildKernel(this.native, printKernel(program, OPENCL_C), parameters, program.workgroupSize);
  }

  compileNative({ source, parameters }: NativeProgram): Promise<Kernel> {
    if (typeof source !== "string") throw new Error("an opencl source must be a string");
    return buildKernel(this.native, { source, entryPoint: "run" }, parameters);
  }

  wrapBuffer(native: unknown, options: { byteLength: number | undefined }): Block<Memory> {
    const buffer = this.#ownMemory(native, CL.MEM_OBJECT_BUFFER, "a buffer");
    const size = Number(numberInfo("clGetMemObjectInfo", buffer, CL.MEM_SIZE));
    const byteLength = options.byteLength ?? size;
    checkAdoptable(byteLength <= size, `bytes that exist: byteLength is ${byteLength}, but the cl_mem has ${size}`);
    call("clRetainMemObject", buffer);
    return { handle: new Memory(buffer), byteOffset: 0, byteLength };
  }

  wrapImage(native: unknown): Image {
    const image = this.#ownMemory(native, CL.MEM_OBJECT_IMAGE2D, "an image2d");
    const description = describeImage(image);
    call("clRetainMemObject", image);
    return new Image(image, description);
  }

  wrapStream(native: unknown): Stream {
    const queue = this.#own(native, "clGetCommandQueueInfo", CL.QUEUE_CONTEXT, "a cl_command_queue");
    const properties = Number(numberInfo("clGetCommandQueueInfo", queue, CL.QUEUE_PROPERTIES));
    checkAdoptable(!(properties & CL.QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), "in-order queues");
    call("clRetainCommandQueue", queue);
    return new Stream(queue);
  }

  wrapEvent(native: unknown): Event {
    const event = this.#own(native, "clGetEventInfo", CL.EVENT_CONTEXT, "a cl_event");
    call("clRetainEvent", event);
    return new Event(event);
  }

  close(): Promise<void> {
    return callOffLoop("clReleaseContext", this.native.context);
  }

  #own(native: unknown, info: FunctionName & `${string}Info`, contextProperty: number, wanted: string): Handle {
    const isHandle = typeof native === "bigint" && native > 0n;
    const isOurs = isHandle && numberInfo(info, native, contextProperty) === this.native.context;
    checkAdoptable(isOurs, `${wanted} of device.native.context, given as a bigint`);
    return native as Handle;
  }

  #ownMemory(native: unknown, type: number, wanted: string): Handle {
    const memory = this.#own(native, "clGetMemObjectInfo", CL.MEM_CONTEXT, "a cl_mem");
    checkAdoptable(numberInfo("clGetMemObjectInfo", memory, CL.MEM_TYPE) === BigInt(type), `${wanted} here`);
    return memory;
  }
}
