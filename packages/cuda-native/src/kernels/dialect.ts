// How CUDA C++ spells the kernel IR. NVRTC has no standard headers, so the text includes none.

import type { DType } from "@halyard/core";
import type { ArraySlot, Dialect, ExtendedProgram, ExtendedValue, KernelFeatures, Printer } from "@halyard/core/plugin";

/** `__dp4a` came with this architecture. */
const FIRST_WITH_DOTS = 61;

/** What a GPU of an architecture, such as 90, takes. */
export function kernelFeaturesOf(architecture: number): KernelFeatures {
  return {
    operations: [
      "countOneBits",
      "countLeadingZeros",
      "mulHigh",
      "multiplyAdd",
      "decodeFloat16",
      "encodeFloat16",
      "atomicMin",
      "atomicMax",
      "compareExchange",
    ],
    ...(architecture >= FIRST_WITH_DOTS && { dotLength: 4 }),
    // Every CUDA GPU has these, without asking for more shared memory.
    workgroups: { maxSize: 1024, sharedBytes: 48 * 1024, subgroups: true, accessWords: 4 },
  };
}

/** The C++ type of each dtype's elements. The 16-bit floats travel as their bits. */
export const TYPES: Readonly<Record<DType, string>> = {
  bool: "bool",
  int8: "signed char",
  int16: "short",
  int32: "int",
  int64: "long long",
  uint8: "unsigned char",
  uint16: "unsigned short",
  uint32: "unsigned",
  uint64: "unsigned long long",
  float16: "unsigned short",
  bfloat16: "unsigned short",
  float32: "float",
  float64: "double",
};

const INLINE = "static __device__ __forceinline__";

function conversion(name: string, from: string, to: string, instruction: string, print: Printer): string {
  const register = (type: string) => (type === "float" ? "f" : "h");
  const assembly = `asm("${instruction} %0, %1;" : "=${register(to)}"(result) : "${register(from)}"(value));`;
  return print.helper(
    name,
    () => `${INLINE} ${to} ${name}(${from} value) {\n${to} result;\n${assembly}\nreturn result;\n}`,
  );
}

/** By the count of words. */
const WORD_TYPES = ["", "int", "int2", "", "int4"];

function loadFourBytes(print: Printer): string {
  return print.helper(
    "load_four",
    () => `${INLINE} int load_four(const void* address) {
      if ((unsigned long long)address % 4 == 0) { return *(const int*)address; }
      int word;
      memcpy(&word, address, sizeof word);
      return word;
    }`,
  );
}

const addressOf = (array: ArraySlot, index: string, print: Printer) => `&${print.name(array)}[${index}]`;

/** These intrinsics give an int, whatever they take. */
const counting =
  (name: string) =>
  (operands: readonly string[], { type }: ExtendedValue, print: Printer): string => {
    const count = print.call(type.endsWith("64") ? `${name}ll` : name, ...operands);
    return type === "int32" ? count : print.local(type, count);
  };

export const CUDA_CXX: Omit<Dialect<ExtendedProgram>, "entryPoint"> = {
  types: TYPES,
  functionHead: (name, parameters, result) =>
    `${INLINE} ${result} ${name}(${parameters.map((parameter) => `${parameter.type} ${parameter.name}`).join(", ")})`,
  bitcast(value, from, to, print) {
    if (from === "float32") return print.call(to === "int32" ? "__float_as_int" : "__float_as_uint", value);
    if (to === "float32") return print.call(from === "int32" ? "__int_as_float" : "__uint_as_float", value);
    const cast = (operand: string, type: DType) => print.prefix(`(${TYPES[type]})`, operand);
    if (to === "float64") return print.call("__longlong_as_double", cast(value, "int64"));
    return cast(from === "float64" ? print.call("__double_as_longlong", value) : value, to);
  },
  atomicAdd: (array, index, value, print) => print.call("atomicAdd", addressOf(array, index, print), value),
  atomic: (op, array, index, operands, print) =>
    print.call(op === "compareExchange" ? "atomicCAS" : op, addressOf(array, index, print), ...operands),
  loadPacked: (array, index, _, print) => print.call(loadFourBytes(print), addressOf(array, index, print)),
  loadWords(array, index, names, print) {
    const loaded = `*(const ${WORD_TYPES[names.length]}*)${addressOf(array, index, print)}`;
    if (names.length === 1) return `const int ${names[0]} = ${loaded};`;
    const words = `${names[0]}_words`;
    const parts = names.map((name, position) => `${name} = ${words}.${"xyzw"[position]}`);
    return `const ${WORD_TYPES[names.length]} ${words} = ${loaded};\nconst int ${parts.join(", ")};`;
  },
  storeWords(array, index, words, print) {
    const value = words.length === 1 ? (words[0] as string) : print.call(`make_${WORD_TYPES[words.length]}`, ...words);
    return `*(${WORD_TYPES[words.length]}*)${addressOf(array, index, print)} = ${value};`;
  },
  barrier: () => "__syncthreads();",
  extendedOperations: {
    countOneBits: counting("__popc"),
    countLeadingZeros: counting("__clz"),
    mulHigh: (operands, { type }, print) => print.call(type === "int32" ? "__mulhi" : "__umulhi", ...operands),
    decodeFloat16: (operands, _, print) =>
      print.call(conversion("half_to_float", TYPES.float16, "float", "cvt.f32.f16", print), ...operands),
    encodeFloat16: (operands, _, print) =>
      `(int)${print.call(conversion("float_to_half", "float", TYPES.float16, "cvt.rn.f16.f32", print), ...operands)}`,
    dot(operands, value, print) {
      if (value.op !== "dot" || !value.unsigned) return print.call("__dp4a", ...operands);
      return `(int)${print.call("__dp4a", ...operands.map((operand) => print.prefix("(unsigned)", operand)))}`;
    },
    localIndex: () => "(int)threadIdx.x",
    subgroupSize: () => "32",
    shuffle: (operands, _, print) => print.call("__shfl_sync", "0xffffffffu", ...operands),
  },
};
