// The double's devices and contexts, and what tests steer it with.

#pragma once

#include "state.h"

inline int setting(const char* name, int otherwise) {
  const char* value = getenv(name);
  return value ? atoi(value) : otherwise;
}

inline int checkDevice(CUdevice device) {
  require(device >= 0 && device < deviceCount, CUDA_ERROR_INVALID_DEVICE);
  return device;
}

extern "C" {

// Makes the next call of that exported symbol fail. Repeated, it settles the calls after that.
void doubleFailNext(const char* symbol, int status) {
  const std::lock_guard lock(state.mutex);
  state.injected[symbol].push_back(CUresult(status));
}

void doubleForgetFailures() {
  const std::lock_guard lock(state.mutex);
  state.injected.clear();
}

void doubleSetFastDma(bool fast) {
  const std::lock_guard lock(state.mutex);
  state.fastDma = fast;
}

int doubleSpinningCalls() {
  const std::lock_guard lock(state.mutex);
  return state.spinningCalls;
}

int doubleCallCount(const char* symbol) {
  const std::lock_guard lock(state.mutex);
  return state.calls[symbol];
}

// Allocations, streams, events, modules and references to primary contexts.
int doubleLiveObjects() {
  const std::lock_guard lock(state.mutex);
  return state.allocations.size() + state.streams.size() + state.events.size() + state.modules.size() +
         state.graphs.size() + state.executables.size() +
         state.primaries[0].references + state.primaries[1].references;
}

// For a test that plays foreign code, which may block if it likes. It holds until this thread next creates a stream.
void doubleAllowBlocking() { isEventLoop = false; }
}

CUresult cuGetErrorName(CUresult status, const char** name) {
#define X(code) if (status == CUDA_ERROR_##code) return *name = "CUDA_ERROR_" #code, CUDA_SUCCESS;
  X(INVALID_VALUE) X(OUT_OF_MEMORY) X(NOT_INITIALIZED) X(STUB_LIBRARY) X(NO_DEVICE) X(INVALID_DEVICE) X(INVALID_IMAGE)
  X(INVALID_CONTEXT) X(NO_BINARY_FOR_GPU) X(INVALID_HANDLE) X(NOT_FOUND) X(NOT_READY) X(ILLEGAL_ADDRESS)
  X(LAUNCH_OUT_OF_RESOURCES) X(PEER_ACCESS_ALREADY_ENABLED) X(CONTEXT_IS_DESTROYED) X(MISALIGNED_ADDRESS) X(LAUNCH_FAILED)
  X(ILLEGAL_STATE) X(STREAM_CAPTURE_UNSUPPORTED) X(STREAM_CAPTURE_INVALIDATED)
#undef X
  return *name = nullptr, CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** text) { return *text = "from the test double", CUDA_SUCCESS; }

CUresult cuInit(unsigned flags) {
  const std::lock_guard lock(state.mutex);
  if (const int status = flags ? CUDA_ERROR_INVALID_VALUE : setting("DOUBLE_INIT_STATUS", 0)) return CUresult(status);
  for (int device = 0; device < deviceCount; device++) {
    state.primaries[device].device = device;
    state.contexts.insert(&state.primaries[device]);
  }
  state.initialized = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) { return *version = setting("DOUBLE_VERSION", CUDA_VERSION), CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int* count) SERVE({ *count = deviceCount; })

CUresult cuDeviceGet(CUdevice* device, int ordinal) SERVE({ *device = checkDevice(ordinal); })

CUresult cuDeviceGetName(char* name, int length, CUdevice device) SERVE({
  snprintf(name, length, "Test double %d", checkDevice(device));
})

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) SERVE({
  checkDevice(device);
  *bytes = deviceBytes;
})

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) SERVE({
  const int architecture = setting("DOUBLE_ARCHITECTURE", architectures[checkDevice(device)]);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = architecture / 10; break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = architecture % 10; break;
    case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS: *value = device == 0; break;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH: *value = maxPitch; break;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = maxSharedBytes; break;
    default: misuse("the double has no device attribute " + std::to_string(attribute));
  }
})

CUresult cuDeviceCanAccessPeer(int* possible, CUdevice device, CUdevice peer) SERVE({
  *possible = checkDevice(device) != checkDevice(peer);
})

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) SERVE({
  CUctx_st& primary = state.primaries[checkDevice(device)];
  call.unsafeDuringCapture();
  if (primary.references == 0) call.blocks();
  primary.references++;
  *context = &primary;
})

CUresult cuDevicePrimaryCtxRelease(CUdevice device) SERVE({
  CUctx_st& primary = state.primaries[checkDevice(device)];
  if (primary.references == 0) misuse("a primary context was released more often than it was retained");
  if (primary.references == 1) call.awaitContext(&primary);
  if (--primary.references > 0) return;
  for (const auto& entry : state.allocations) {
    if (entry.second->context == &primary) misuse("a context was reset while memory of it was still held");
  }
  primary.peers.clear();
  for (const CUcontext other : state.contexts) other->peers.erase(&primary);
})

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams*, unsigned, CUdevice device) SERVE({
  *context = new CUctx_st{checkDevice(device), 1, CUDA_SUCCESS, {}};
  state.contexts.insert(*context);
  contextStack.push_back(*context);
})

CUresult cuCtxPushCurrent(CUcontext context) SERVE({
  require(state.contexts.count(context), CUDA_ERROR_INVALID_CONTEXT);
  contextStack.push_back(context);
})

CUresult cuCtxPopCurrent(CUcontext* context) SERVE({
  if (contextStack.empty()) misuse("no context was left to pop");
  *context = contextStack.back();
  contextStack.pop_back();
})

CUresult cuCtxGetCurrent(CUcontext* context) SERVE({ *context = contextStack.empty() ? nullptr : contextStack.back(); })

CUresult cuCtxGetDevice(CUdevice* device) SERVE({ *device = call.anyContext()->device; })

CUresult cuCtxSynchronize() SERVE({
  const CUcontext context = call.anyContext();
  // It would wait for a stream that is being captured, which no capture mode allows.
  call.conflictsWithCapture([&](const Capture& capture) { return capture.context == context; });
  // `awaitContext` counts it only if there is work to wait for, which would make a test's result depend on timing.
  state.spinningCalls += !call.isBusy(context);
  call.awaitContext(context);
  call.context();
})

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) SERVE({
  const CUcontext context = call.context();
  call.blocks();
  call.unsafeDuringCapture();
  require(flags == 0);
  require(state.contexts.count(peer) && peer != context, CUDA_ERROR_INVALID_CONTEXT);
  require(context->peers.insert(peer).second, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
})
