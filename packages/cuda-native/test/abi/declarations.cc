// Compiles only if native/api.h agrees with the real cuda.h and nvrtc.h.

#include <cuda.h>
#include <nvrtc.h>

#include <string_view>
#include <type_traits>

#include "../../native/api.h"

// Two types pass alike if they are the same, but for enums, which we declare as int, and our own structs.
template <typename Ours, typename Theirs>
struct Alike : std::bool_constant<std::is_same_v<Ours, Theirs>> {};
template <typename Theirs>
struct Alike<int, Theirs> : std::bool_constant<std::is_same_v<Theirs, int> || (std::is_enum_v<Theirs> && sizeof(Theirs) == 4)> {};
template <>
struct Alike<const cu::Copy2D, const CUDA_MEMCPY2D> : std::true_type {};
template <>
struct Alike<const cu::Copy3D, const CUDA_MEMCPY3D> : std::true_type {};
template <>
struct Alike<const cu::KernelNode, const CUDA_KERNEL_NODE_PARAMS> : std::true_type {};
template <>
struct Alike<const cu::SetNode, const CUDA_MEMSET_NODE_PARAMS> : std::true_type {};
template <typename Ours, typename Theirs>
struct Alike<Ours*, Theirs*> : Alike<Ours, Theirs> {};
template <typename Ours, typename... OurParameters, typename Theirs, typename... TheirParameters>
struct Alike<Ours(OurParameters...), Theirs(TheirParameters...)>
    : std::conjunction<Alike<Ours, Theirs>, Alike<OurParameters, TheirParameters>...> {};

static_assert(!Alike<int(unsigned), CUresult(size_t)>::value && !Alike<int(int*), CUresult(size_t*)>::value);

// Spelling a name after macro expansion shows whether the header renames it, which would make ours an obsolete ABI.
#define EXPANDED(name) #name
#define X(name, ...)                                                         \
  static_assert(Alike<int(__VA_ARGS__), decltype(name)>::value, #name);      \
  static_assert(std::string_view(#name) == EXPANDED(name), #name);
HALYARD_DRIVER_FUNCTIONS(X)
HALYARD_NEWER_DRIVER_FUNCTIONS(X)
HALYARD_NVRTC_FUNCTIONS(X)
#undef X
static_assert(Alike<decltype(cu::Nvrtc::nvrtcGetErrorString), decltype(&nvrtcGetErrorString)>::value);
static_assert(NVRTC_SUCCESS == cu::Success);

#define X(name, theirs, value) static_assert(cu::name == theirs, #theirs);
HALYARD_CONSTANTS(X)
#undef X

#define X(field)                                                            \
  static_assert(offsetof(Ours, field) == offsetof(Theirs, field), #field); \
  static_assert(sizeof(Ours::field) == sizeof(Theirs::field), #field);
#define STRUCT(ours, theirs, fields)                                                     \
  namespace ours {                                                                       \
  using Ours = cu::ours;                                                                 \
  using Theirs = theirs;                                                                 \
  static_assert(sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs));     \
  fields                                                                                 \
  }
#define COPY_FIELDS                                                                \
  X(srcXInBytes) X(srcY) X(srcMemoryType) X(srcHost) X(srcDevice) X(srcArray) X(srcPitch) \
  X(dstXInBytes) X(dstY) X(dstMemoryType) X(dstHost) X(dstDevice) X(dstArray) X(dstPitch) X(WidthInBytes) X(Height)
STRUCT(Copy2D, CUDA_MEMCPY2D, COPY_FIELDS)
STRUCT(Copy3D, CUDA_MEMCPY3D,
       COPY_FIELDS X(srcZ) X(srcLOD) X(reserved0) X(srcHeight) X(dstZ) X(dstLOD) X(reserved1) X(dstHeight) X(Depth))
STRUCT(KernelNode, CUDA_KERNEL_NODE_PARAMS,
       X(func) X(gridDimX) X(gridDimY) X(gridDimZ) X(blockDimX) X(blockDimY) X(blockDimZ) X(sharedMemBytes)
       X(kernelParams) X(extra) X(kern) X(ctx))
STRUCT(SetNode, CUDA_MEMSET_NODE_PARAMS, X(dst) X(pitch) X(value) X(elementSize) X(width) X(height))
