// The parts of cuda.h and nvrtc.h that the addon uses, so that it builds with no toolkit.
// test/abi/declarations.cc asserts each line against the real headers.

#pragma once

#include <cstddef>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUmod_st;
struct CUstream_st;
struct _nvrtcProgram;

namespace cu {

using Address = unsigned long long;
using Context = CUctx_st*;
using Event = CUevent_st*;
using Function = CUfunc_st*;
using Graph = CUgraph_st*;
using GraphExec = CUgraphExec_st*;
using GraphNode = CUgraphNode_st*;
using Module = CUmod_st*;
using Stream = CUstream_st*;
using Program = _nvrtcProgram*;

// CUDA_MEMCPY2D
struct Copy2D {
  size_t srcXInBytes, srcY;
  int srcMemoryType;
  const void* srcHost;
  Address srcDevice;
  void* srcArray;
  size_t srcPitch;
  size_t dstXInBytes, dstY;
  int dstMemoryType;
  void* dstHost;
  Address dstDevice;
  void* dstArray;
  size_t dstPitch;
  size_t WidthInBytes, Height;
};

// CUDA_MEMCPY3D
struct Copy3D {
  size_t srcXInBytes, srcY, srcZ, srcLOD;
  int srcMemoryType;
  const void* srcHost;
  Address srcDevice;
  void *srcArray, *reserved0;
  size_t srcPitch, srcHeight;
  size_t dstXInBytes, dstY, dstZ, dstLOD;
  int dstMemoryType;
  void* dstHost;
  Address dstDevice;
  void *dstArray, *reserved1;
  size_t dstPitch, dstHeight;
  size_t WidthInBytes, Height, Depth;
};

// CUDA_KERNEL_NODE_PARAMS
struct KernelNode {
  Function func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra;
  void* kern;
  Context ctx;
};

// CUDA_MEMSET_NODE_PARAMS
struct SetNode {
  Address dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

// X(our name, the header's name, value)
#define HALYARD_CONSTANTS(X)                                                                 \
  X(Success, CUDA_SUCCESS, 0)                                                                \
  X(InvalidValue, CUDA_ERROR_INVALID_VALUE, 1)                                               \
  X(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                \
  X(NotReady, CUDA_ERROR_NOT_READY, 600)                                                     \
  X(DeviceMaxPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                       \
  X(DeviceMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                           \
  X(DeviceMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                           \
  X(DeviceConcurrentManagedAccess, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, 89)        \
  X(DeviceMaxSharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97)         \
  X(FunctionMaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                          \
  X(FunctionStaticSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)                       \
  X(FunctionMaxDynamicSharedBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)       \
  X(PointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                  \
  X(PointerDevicePointer, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, 3)                            \
  X(PointerHostPointer, CU_POINTER_ATTRIBUTE_HOST_POINTER, 4)                                \
  X(PointerIsManaged, CU_POINTER_ATTRIBUTE_IS_MANAGED, 8)                                    \
  X(PointerDeviceOrdinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                            \
  X(PointerRangeStart, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                            \
  X(PointerRangeSize, CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                   \
  X(MemoryTypeHost, CU_MEMORYTYPE_HOST, 1)                                                   \
  X(MemoryTypeUnified, CU_MEMORYTYPE_UNIFIED, 4)                                             \
  X(HostAllocPortable, CU_MEMHOSTALLOC_PORTABLE, 1)                                          \
  X(HostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP, 2)                                        \
  X(AttachGlobal, CU_MEM_ATTACH_GLOBAL, 1)                                                   \
  X(StreamNonBlocking, CU_STREAM_NON_BLOCKING, 1)                                            \
  X(CaptureModeRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                   \
  X(EventBlockingSync, CU_EVENT_BLOCKING_SYNC, 1)                                            \
  X(EventDisableTiming, CU_EVENT_DISABLE_TIMING, 2)                                          \
  X(LaunchEnd, CU_LAUNCH_PARAM_END_AS_INT, 0)                                                \
  X(LaunchBufferPointer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, 1)                           \
  X(LaunchBufferSize, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, 2)

#define X(name, theirs, value) constexpr int name = value;
HALYARD_CONSTANTS(X)
#undef X

// The new node, its graph, and the nodes that it follows.
#define HALYARD_NODE_PARAMETERS cu::GraphNode*, cu::Graph, const cu::GraphNode*, size_t

// X(exported symbol, parameters...). Each returns a status. The header renames some functions with macros, and the
// bare names of those are obsolete ABIs.
#define HALYARD_DRIVER_FUNCTIONS(X)                                                          \
  X(cuInit, unsigned)                                                                        \
  X(cuDriverGetVersion, int*)                                                                \
  X(cuGetErrorName, int, const char**)                                                       \
  X(cuGetErrorString, int, const char**)                                                     \
  X(cuDeviceGetCount, int*)                                                                  \
  X(cuDeviceGet, int*, int)                                                                  \
  X(cuDeviceGetName, char*, int, int)                                                        \
  X(cuDeviceGetAttribute, int*, int, int)                                                    \
  X(cuDeviceTotalMem_v2, size_t*, int)                                                       \
  X(cuDeviceCanAccessPeer, int*, int, int)                                                   \
  X(cuDevicePrimaryCtxRetain, cu::Context*, int)                                             \
  X(cuDevicePrimaryCtxRelease_v2, int)                                                       \
  X(cuCtxPushCurrent_v2, cu::Context)                                                        \
  X(cuCtxPopCurrent_v2, cu::Context*)                                                        \
  X(cuCtxGetDevice, int*)                                                                    \
  X(cuCtxSynchronize, void)                                                                  \
  X(cuCtxEnablePeerAccess, cu::Context, unsigned)                                            \
  X(cuMemAlloc_v2, cu::Address*, size_t)                                                     \
  X(cuMemAllocManaged, cu::Address*, size_t, unsigned)                                       \
  X(cuMemHostAlloc, void**, size_t, unsigned)                                                \
  X(cuMemFree_v2, cu::Address)                                                               \
  X(cuMemFreeHost, void*)                                                                    \
  X(cuPointerGetAttributes, unsigned, int*, void**, cu::Address)                             \
  X(cuMemcpyAsync, cu::Address, cu::Address, size_t, cu::Stream)                             \
  X(cuMemcpyPeerAsync, cu::Address, cu::Context, cu::Address, cu::Context, size_t, cu::Stream) \
  X(cuMemcpy2DAsync_v2, const cu::Copy2D*, cu::Stream)                                       \
  X(cuMemsetD8Async, cu::Address, unsigned char, size_t, cu::Stream)                         \
  X(cuMemsetD16Async, cu::Address, unsigned short, size_t, cu::Stream)                       \
  X(cuMemsetD32Async, cu::Address, unsigned, size_t, cu::Stream)                             \
  X(cuMemsetD2D32Async, cu::Address, size_t, unsigned, size_t, size_t, cu::Stream)           \
  X(cuStreamCreate, cu::Stream*, unsigned)                                                   \
  X(cuStreamDestroy_v2, cu::Stream)                                                          \
  X(cuStreamGetCtx, cu::Stream, cu::Context*)                                                \
  X(cuStreamWaitEvent, cu::Stream, cu::Event, unsigned)                                      \
  X(cuThreadExchangeStreamCaptureMode, int*)                                                 \
  X(cuEventCreate, cu::Event*, unsigned)                                                     \
  X(cuEventDestroy_v2, cu::Event)                                                            \
  X(cuEventRecord, cu::Event, cu::Stream)                                                    \
  X(cuEventQuery, cu::Event)                                                                 \
  X(cuEventSynchronize, cu::Event)                                                           \
  X(cuModuleLoadData, cu::Module*, const void*)                                              \
  X(cuModuleUnload, cu::Module)                                                              \
  X(cuModuleGetFunction, cu::Function*, cu::Module, const char*)                             \
  X(cuFuncGetAttribute, int*, int, cu::Function)                                             \
  X(cuFuncSetAttribute, cu::Function, int, int)                                              \
  X(cuGraphCreate, cu::Graph*, unsigned)                                                     \
  X(cuGraphDestroy, cu::Graph)                                                               \
  X(cuGraphAddKernelNode_v2, HALYARD_NODE_PARAMETERS, const cu::KernelNode*)                 \
  X(cuGraphAddMemcpyNode, HALYARD_NODE_PARAMETERS, const cu::Copy3D*, cu::Context)           \
  X(cuGraphAddMemsetNode, HALYARD_NODE_PARAMETERS, const cu::SetNode*, cu::Context)          \
  X(cuGraphInstantiateWithFlags, cu::GraphExec*, cu::Graph, unsigned long long)              \
  X(cuGraphExecDestroy, cu::GraphExec)                                                       \
  X(cuGraphLaunch, cu::GraphExec, cu::Stream)                                                \
  X(cuLaunchKernel, cu::Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, cu::Stream, \
    void**, void**)

// Drivers before 12.8 have the first under its bare name, and those before 12.4 lack the second.
#define HALYARD_NEWER_DRIVER_FUNCTIONS(X)                \
  X(cuEventElapsedTime_v2, float*, cu::Event, cu::Event) \
  X(cuFuncGetParamInfo, cu::Function, size_t, size_t*, size_t*)

#define HALYARD_NVRTC_FUNCTIONS(X)                                                                      \
  X(nvrtcVersion, int*, int*)                                                                           \
  X(nvrtcGetNumSupportedArchs, int*)                                                                    \
  X(nvrtcGetSupportedArchs, int*)                                                                       \
  X(nvrtcCreateProgram, cu::Program*, const char*, const char*, int, const char* const*, const char* const*) \
  X(nvrtcDestroyProgram, cu::Program*)                                                                  \
  X(nvrtcCompileProgram, cu::Program, int, const char* const*)                                          \
  X(nvrtcGetProgramLogSize, cu::Program, size_t*)                                                       \
  X(nvrtcGetProgramLog, cu::Program, char*)                                                             \
  X(nvrtcGetCUBINSize, cu::Program, size_t*)                                                            \
  X(nvrtcGetCUBIN, cu::Program, char*)                                                                  \
  X(nvrtcGetPTXSize, cu::Program, size_t*)                                                              \
  X(nvrtcGetPTX, cu::Program, char*)

#define X(name, ...) int (*name)(__VA_ARGS__) = nullptr;
struct Driver {
  HALYARD_DRIVER_FUNCTIONS(X)
  HALYARD_NEWER_DRIVER_FUNCTIONS(X)
};
struct Nvrtc {
  HALYARD_NVRTC_FUNCTIONS(X)
  const char* (*nvrtcGetErrorString)(int) = nullptr;
};
#undef X

}  // namespace cu
