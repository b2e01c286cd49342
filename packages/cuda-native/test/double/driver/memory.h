// The double's memory, copies and fills.

#pragma once

#include "streams.h"

inline char* bytesAt(CUdeviceptr address) { return reinterpret_cast<char*>(address); }

inline std::shared_ptr<Allocation> allocationAt(CUdeviceptr address, size_t size) {
  const auto after = state.allocations.upper_bound(address);
  if (after == state.allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  return size <= allocation->size && address - start <= allocation->size - size ? allocation : nullptr;
}

inline std::shared_ptr<Allocation> range(CUdeviceptr address, size_t size) {
  if (size == 0) misuse("a command has no bytes");
  const auto allocation = allocationAt(address, size);
  // The real driver takes an unknown address for pageable memory, and follows it.
  if (!allocationAt(address, 1)) misuse("a command was given memory that was freed, or never allocated");
  require(allocation != nullptr);
  return allocation;
}

inline bool reaches(CUcontext context, const Allocation& allocation) {
  return allocation.kind != Allocation::Device || allocation.context == context || context->peers.count(allocation.context);
}

inline CUdeviceptr allocate(const Call& call, Allocation::Kind kind, size_t size) {
  const CUcontext context = call.context();
  call.unsafeDuringCapture();
  require(size > 0);
  size_t used = 0;
  for (const auto& [start, other] : state.allocations) {
    if (other->kind == kind && other->context->device == context->device) used += other->size;
  }
  require(size <= deviceBytes - used, CUDA_ERROR_OUT_OF_MEMORY);
  // Aligned to 256 bytes and no more, and not zeroed.
  void* base;
  require(posix_memalign(&base, 512, 256 + size) == 0, CUDA_ERROR_OUT_OF_MEMORY);
  char* bytes = static_cast<char*>(base) + 256;
  memset(bytes, 0xCD, std::min(size, size_t(1) << 20));
  state.allocations[CUdeviceptr(bytes)].reset(new Allocation{kind, context, bytes, size, base});
  return CUdeviceptr(bytes);
}

inline void release(Call& call, CUdeviceptr address, bool pinned) {
  const CUcontext context = call.anyContext();
  const auto found = state.allocations.find(address);
  if (found == state.allocations.end()) misuse("memory was freed twice, or never allocated");
  if ((found->second->kind == Allocation::Pinned) != pinned) misuse("memory was freed by the wrong function");
  // The real driver may wait for pending work here, but does not promise to.
  if (found->second.use_count() > 1 && context->failure == CUDA_SUCCESS) misuse("memory was freed while a command uses it");
  call.awaitContext(context);
  state.allocations.erase(address);
}

inline Command copying(CUdeviceptr to, size_t toPitch, CUdeviceptr from, size_t fromPitch, size_t rowBytes, size_t rows) {
  const size_t toSpan = (rows - 1) * toPitch + rowBytes, fromSpan = (rows - 1) * fromPitch + rowBytes;
  const auto destination = range(to, toSpan), source = range(from, fromSpan);
  if (to < from + fromSpan && from < to + toSpan) misuse("a copy overlaps itself");
  const auto run = [=] {
    for (size_t row = 0; row < rows; row++) memcpy(bytesAt(to + row * toPitch), bytesAt(from + row * fromPitch), rowBytes);
    return CUDA_SUCCESS;
  };
  return {run, {source, destination}};
}

inline void copyRows(Call& call, CUstream stream, CUdeviceptr to, size_t toPitch, CUdeviceptr from,
                     size_t fromPitch, size_t rowBytes, size_t rows) {
  call.context();
  Command command = copying(to, toPitch, from, fromPitch, rowBytes, rows);
  if (range(from, 1)->kind != Allocation::Pinned || range(to, 1)->kind != Allocation::Pinned) {
    return void(enqueue(call, stream, std::move(command)));
  }
  // A copy from host to host is synchronous, whatever its function is called.
  call.blocks();
  call.await(enqueue(call, stream, std::move(command)));
}

template <typename Element>
Command filling(const Call& call, CUdeviceptr to, size_t pitch, Element value, size_t width, size_t rows) {
  const CUcontext context = call.context();
  require(to % sizeof value == 0 && pitch % sizeof value == 0 && (rows == 1 || width * sizeof value <= pitch));
  const auto destination = range(to, rows == 0 ? 0 : (rows - 1) * pitch + width * sizeof value);
  require(reaches(context, *destination));
  const auto run = [=] {
    for (size_t row = 0; row < rows; row++) std::fill_n(reinterpret_cast<Element*>(to + row * pitch), width, value);
    return CUDA_SUCCESS;
  };
  return {run, {destination}};
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) SERVE({ *address = allocate(call, Allocation::Device, size); })

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) SERVE({
  require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
  *address = allocate(call, Allocation::Managed, size);
})

CUresult cuMemHostAlloc(void** host, size_t size, unsigned flags) SERVE({
  if (!(flags & CU_MEMHOSTALLOC_PORTABLE)) misuse("this memory would be pageable to the other device");
  *host = bytesAt(allocate(call, Allocation::Pinned, size));
})

CUresult cuMemFree(CUdeviceptr address) SERVE({ release(call, address, false); })

CUresult cuMemFreeHost(void* host) SERVE({ release(call, CUdeviceptr(host), true); })

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) SERVE({
  call.context();
  const auto found = allocationAt(address, 1);
  for (unsigned index = 0; index < count; index++) {
    const auto give = [&](auto value) { memcpy(values[index], &value, sizeof value); };
    const auto type = found && found->kind == Allocation::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
    switch (attributes[index]) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: give(found ? unsigned(type) : 0u); break;
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: give(unsigned(found && found->kind == Allocation::Managed)); break;
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: give(found ? found->context->device : -2); break;
      case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: give(found && reaches(call.context(), *found) ? address : 0); break;
      case CU_POINTER_ATTRIBUTE_HOST_POINTER: give(found && found->kind != Allocation::Device ? address : 0); break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: give(found ? found->bytes : nullptr); break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: give(found ? found->size : 0); break;
      default: misuse("the double has no pointer attribute " + std::to_string(attributes[index]));
    }
  }
})

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) SERVE({
  copyRows(call, stream, to, 0, from, 0, size, 1);
})

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext, size_t size,
                           CUstream stream) SERVE({
  require(range(to, size)->context == toContext && range(from, size)->context == fromContext);
  copyRows(call, stream, to, 0, from, 0, size, 1);
})

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) SERVE({
  if (copy->srcMemoryType != CU_MEMORYTYPE_UNIFIED || copy->dstMemoryType != CU_MEMORYTYPE_UNIFIED ||
      copy->srcXInBytes || copy->srcY || copy->dstXInBytes || copy->dstY) {
    misuse("the double copies rows only between unified addresses");
  }
  const bool onDevice = range(copy->srcDevice, 1)->kind == Allocation::Device &&
                        range(copy->dstDevice, 1)->kind == Allocation::Device;
  for (const size_t pitch : {copy->srcPitch, copy->dstPitch}) {
    require(copy->WidthInBytes <= pitch && pitch <= maxPitch);
    // cuda.h lets a copy within a device refuse any pitch that cuMemAllocPitch did not give.
    require(!onDevice || pitch % 16 == 0);
  }
  copyRows(call, stream, copy->dstDevice, copy->dstPitch, copy->srcDevice, copy->srcPitch, copy->WidthInBytes, copy->Height);
})

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) SERVE({
  enqueue(call, stream, filling(call, to, 0, value, count, 1));
})

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) SERVE({
  enqueue(call, stream, filling(call, to, 0, value, count, 1));
})

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) SERVE({
  enqueue(call, stream, filling(call, to, 0, value, count, 1));
})

CUresult cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t rows, CUstream stream) SERVE({
  enqueue(call, stream, filling(call, to, pitch, value, width, rows));
})
