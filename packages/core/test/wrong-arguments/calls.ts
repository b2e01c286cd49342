// A right call of every public function that takes arguments.

import * as core from "@halyard/core";
import * as language from "@halyard/core/kernel";
import * as plugin from "@halyard/core/plugin";
import { doublePlatform, registerDouble } from "../doubles/backend.ts";
import {
  anything,
  bytes,
  choice,
  either,
  exactly,
  instance,
  integer,
  like,
  list,
  optional,
  options,
  type Parameter,
  record,
  scalar,
  size,
} from "./parameters.ts";

const { MirroredBuffer, ResizableBuffer, ResizableImage, ScratchArena, Tensor } = core;

export interface Call {
  readonly run: (...args: unknown[]) => unknown;
  readonly parameters: Parameter;
}

const call = (run, ...parameters: Parameter[]): Call => ({ run, parameters: list(...parameters) });

/** Calls of the methods of `target`, under the name of its class. */
function methods(className: string, target: object, table: Record<string, Parameter[]>): Record<string, Call> {
  const entries = Object.entries(table).map(([name, parameters]) => [
    `${className}${className && "."}${name}`,
    call((...args) => target[name](...args), ...parameters),
  ]);
  return Object.fromEntries(entries);
}

const construct = (Class, ...parameters: Parameter[]) => call((...args) => new Class(...args), ...parameters);

const scale = language.kernel({ a: "int32", y: language.output("int32") }, ({ a, y }, [i]) => y.set(i, a));
const doubleName = registerDouble();
let platforms = 0;

export function runtimeCalls(device: core.Device): Record<string, Call> {
  const { stream } = device;
  const description = { width: 2, height: 2, format: "r32float" } as const;
  const [buffer, image] = [device.allocate(16), device.createImage(description)];
  const tensor = Tensor.zeros([2, 2], { device });
  const event = stream.record({ timing: true });

  const [aBuffer, aDevice, aFunction] = [instance(buffer), instance(device), like(() => {})];
  const aResource = either(aBuffer, instance(image));
  const used = list(either(aResource, instance(tensor)));
  const uses = options({ reads: used, writes: used });
  const launch = [exactly(scale), list(size(4)), record({ a: scalar(1), y: either(aBuffer, instance(tensor)) })];
  const anAllocator = exactly(device.allocator);
  const onStream = { stream: instance(stream) };
  const allocation = {
    ...onStream,
    memory: choice("device"),
    alignment: size(8),
    allocator: anAllocator,
    label: like(""),
  };
  const making = (more = {}) =>
    record({ device: aDevice, ...options({ ...allocation, dtype: choice("float32"), ...more }).parts });
  const shape = list(size(2), size(2));
  const [mode, data] = [choice("read"), bytes(new Float32Array(4))];
  const wrapping = options({ release: aFunction });
  const imageParts = { width: size(2), height: size(2), format: choice("r32float") };

  return {
    ...methods("", core, {
      dtypeInfo: [choice("int8")],
      dispatchDType: [choice("int8"), record({ int8: aFunction })],
      openDevice: [
        optional(choice(doubleName)),
        options({
          memoryLimit: size(1024),
          allocator: like((upstream) => upstream),
          trackLeaks: like(true),
          checked: like(false),
          onPrint: aFunction,
        }),
      ],
    }),
    ...methods("Device", device, {
      allocate: [size(8), options(allocation)],
      createImage: [record(imageParts)],
      wrapBuffer: [data, options({ release: aFunction, byteLength: size(8) })],
      wrapImage: [
        record({ ...imageParts, handle: data, ...options({ byteOffset: size(0), rowPitch: size(8) }).parts }),
        wrapping,
      ],
      wrapStream: [exactly(stream.native), wrapping],
      wrapEvent: [exactly(Promise.resolve()), wrapping],
      prepare: [exactly(scale)],
      explain: launch,
      profile: [aFunction],
    }),
    ...methods("Stream", stream, {
      write: [aBuffer, data],
      read: [aBuffer, optional(data)],
      copy: [aBuffer, aBuffer],
      fill: [aBuffer, either(size(1), data)],
      copyImage: [
        aResource,
        either(instance(image), aBuffer),
        options({ rowPitch: size(8), region: record({ x: size(0), y: size(0), width: size(2), height: size(2) }) }),
      ],
      launch,
      enqueue: [aFunction, uses],
      external: [aFunction, uses],
      record: [options({ timing: like(true) })],
      waitFor: [instance(event)],
      capture: [aFunction],
      replay: [instance(stream.capture(() => {}))],
    }),
    ...methods("DeviceEvent", event, { elapsedSince: [instance(event)] }),
    ...methods("DeviceBuffer", buffer, { subBuffer: [size(1), optional(size(1))], map: [mode] }),
    ...methods("DeviceImage", image, {
      write: [data, options({ ...onStream, rowPitch: size(8) })],
      read: [options(onStream)],
      clear: [options(onStream)],
      map: [mode],
    }),

    ScratchArena: construct(ScratchArena, either(aDevice, aBuffer), size(8)),
    ...methods("ScratchArena", new ScratchArena(device, 4096), { take: [size(1)], reserve: [size(1)] }),
    ResizableBuffer: construct(ResizableBuffer, aDevice, options(allocation)),
    ...methods("ResizableBuffer", new ResizableBuffer(device), {
      resize: [size(8), options({ device: aDevice, exact: like(true) })],
    }),
    ResizableImage: construct(ResizableImage, aDevice, imageParts.format),
    ...methods("ResizableImage", new ResizableImage(device, "r32float"), {
      resize: [size(2), size(2), options({ device: aDevice })],
    }),
    MirroredBuffer: construct(MirroredBuffer, aDevice, size(8)),
    ...methods("MirroredBuffer", new MirroredBuffer(device, 8), { onHost: [mode], onDevice: [mode] }),

    ...methods("Tensor", Tensor, {
      empty: [shape, making()],
      zeros: [shape, making()],
      from: [either(list(scalar(1), scalar(2), scalar(3), scalar(4)), data, scalar(0)), making({ shape })],
      fromBuffer: [aBuffer, record({ dtype: choice("int8"), shape, strides: optional(list(size(2), size(1))) })],
    }),
    ...methods("Tensor", tensor, {
      reshape: [list(integer(4))],
      permute: [list(integer(1), integer(0))],
      slice: [integer(0), integer(0), optional(integer(1)), optional(size(1))],
      broadcastTo: [shape],
      select: [integer(0), integer(1)],
      view: [choice("int32")],
      map: [mode],
      contiguous: [options(onStream)],
      clone: [options(onStream)],
      to: [aDevice, options(onStream)],
      astype: [choice("int8"), options(onStream)],
      fill: [scalar(0), options(onStream)],
      copyFrom: [instance(tensor), options(onStream)],
      write: [data, options(onStream)],
      read: [options({ ...onStream, into: data })],
      toArray: [options(onStream)],
    }),

    ...methods("", plugin, {
      cachingAllocator: [anAllocator, options({ maxIdleBytes: size(8) })],
      poolAllocator: [anAllocator, options({ segmentBytes: size(4096) })],
      limitAllocator: [anAllocator, record({ maxBytes: size(8) })],
      fallbackAllocator: [anAllocator, anAllocator],
      sizeRoutingAllocator: [anAllocator, anAllocator, record({ maxSmallBytes: size(8) })],
      registerPlatform: [
        record({
          name: like(`wrong-arguments-${++platforms}`),
          contractVersion: exactly(1),
          listDevices: like(doublePlatform("").listDevices),
          openDevice: like(doublePlatform("").openDevice),
          ...options({ aliases: list(), priority: like(0) }).parts,
        }),
      ],
    }),
  };
}

export function languageCalls(): Record<string, Call> {
  const { constant, input, inputImage, kernel, output, outputImage, variable } = language;
  const declared = record({ a: choice("int32") });
  const parameters = {
    x: input("int32"),
    y: output("int32"),
    from: inputImage("r32float"),
    to: outputImage("r32float"),
  };
  /** `target` is made inside a kernel's body, and the call happens there. */
  const inKernel = (className: string, target, table: Record<string, Parameter[]>) => {
    const inBody =
      (name) =>
      (...args) =>
        kernel(parameters, (inputs) => {
          const given = (each) => (each === CONDITION ? constant("bool", true) : each);
          const within = (each) => (Array.isArray(each) && each[0] === CONDITION ? each.map(given) : given(each));
          language.loop(0, 1, () => void target(inputs)[name](...args.map(within)));
        });
    const proxy = Object.fromEntries(Object.keys(table).map((name) => [name, inBody(name)]));
    return methods(className, proxy, table);
  };
  const [number, index, condition, aFunction] = [scalar(1), scalar(0), exactly(CONDITION), like(() => {})];
  const rankOrShape = optional(either(size(1), list(either(size(1), like("n")))));
  const term = like((step) => step);
  const folds = ["sum", "maximum", "minimum", "argMax", "argMin"].map((name) => [name, [index, number, term]]);
  const binary = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, [number]]));
  return {
    ...methods("", language, {
      input: [choice("int8"), rankOrShape],
      output: [choice("int8"), rankOrShape],
      inputImage: [choice("r32float")],
      outputImage: [choice("r32float")],
      kernel: [declared, aFunction, options({ name: like("name"), gridRank: size(1) })],
      nativeKernel: [declared, record({ cpu: anything("source") })],
    }),
    ...inKernel("", () => language, {
      constant: [choice("int32"), number],
      variable: [choice("int32"), number],
      select: [either(condition, like(true)), number, number],
      when: [either(condition, like(true)), aFunction, optional(aFunction)],
      loop: [index, number, aFunction, options({ step: integer(2) })],
      ...Object.fromEntries(folds),
      reduce: [index, number, list(condition), like(() => [constant("bool", false)]), like((left) => left)],
      scan: [index, number, term, aFunction],
      parallel: [index, number, aFunction],
      scratch: [choice("int8"), list(size(2))],
      table: [choice("int8"), either(list(number), like({}))],
      print: [either(like("text"), condition)],
      breakIf: [either(condition, like(true))],
    }),
    ...inKernel("Value", () => constant("int32", 1), {
      ...binary("add sub mul div rem min max and or xor shl shr mulHigh eq ne lt le gt ge"),
      clamp: [number, number],
      cast: [choice("uint32")],
      bitcast: [choice("uint32")],
    }),
    ...inKernel("Value", () => constant("float32", 1), binary("pow atan2")),
    ...inKernel("Variable", () => variable("int32", 0), binary("set")),
    ...inKernel("InputArray", ({ x }) => x, { at: [index], atOr: [number, index], atClamped: [index] }),
    ...inKernel("OutputArray", ({ y }) => y, {
      set: [either(list(index), index), number],
      atomicAdd: [either(list(index), index), number],
      atomicMin: [either(list(index), index), number],
      atomicMax: [either(list(index), index), number],
    }),
    ...inKernel("InputImage", ({ from }) => from, { at: [index, index], sample: [number, number] }),
    ...inKernel("OutputImage", ({ to }) => to, { set: [list(index, index), list(number)] }),
  };
}

/** Stands for a bool value, which exists only inside a kernel's body. */
const CONDITION = Symbol("a condition");
