// The driver double as other code in the process sees it, and the double's own controls.

import koffi from "koffi";

const library = koffi.load(process.env.HALYARD_CUDA_DRIVER);

export const STATUS = { success: 0, invalidValue: 1, outOfMemory: 2, illegalAddress: 700, captureUnsupported: 900 };

export const failNext = library.func("void doubleFailNext(const char* symbol, int status)");
export const forgetFailures = library.func("void doubleForgetFailures()");
export const setFastDma = library.func("void doubleSetFastDma(bool fast)");
export const spinningCalls = library.func("int doubleSpinningCalls()");
export const callCount = library.func("int doubleCallCount(const char* symbol)");
export const liveObjects = library.func("int doubleLiveObjects()");
const allowBlocking = library.func("void doubleAllowBlocking()");

/** Calls a driver function, and throws unless it succeeds. Its parameters are all integers or pointers. */
export function cu(symbol: string, ...args: (bigint | number | ArrayBufferView)[]): void {
  const types = args.map((argument) => (ArrayBuffer.isView(argument) ? "void*" : "uint64_t"));
  allowBlocking();
  const status = library.func(symbol, "int", types)(...args);
  if (status !== 0) throw new Error(`${symbol} gave ${status}`);
}

/** Calls a driver function that gives a handle through its first parameter. */
export function make(symbol: string, ...args: (bigint | number)[]): bigint {
  const handle = new BigUint64Array(1);
  cu(symbol, handle, ...args);
  return handle[0];
}

export function inContext<T>(context: bigint, body: () => T): T {
  cu("cuCtxPushCurrent_v2", context);
  try {
    return body();
  } finally {
    make("cuCtxPopCurrent_v2");
  }
}

/** Starts a capture in the strictest mode, on a stream of its own. The function that this gives ends it. */
export function beginCapture(context: bigint): () => "valid" | "invalidated" {
  const [NON_BLOCKING, GLOBAL_MODE] = [1, 0];
  const stream = inContext(context, () => make("cuStreamCreate", NON_BLOCKING));
  inContext(context, () => cu("cuStreamBeginCapture_v2", stream, GLOBAL_MODE));
  return () => {
    const status = library.func("int cuStreamEndCapture(uint64_t, void*)")(stream, new BigUint64Array(1));
    inContext(context, () => cu("cuStreamDestroy_v2", stream));
    return status === STATUS.success ? "valid" : "invalidated";
  };
}
