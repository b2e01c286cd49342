// Memory that threads can use while JavaScript runs. It lives for as long as a job or an ArrayBuffer refers to it.

#pragma once

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <stdexcept>

#include "common/arguments.h"

namespace halyard {

struct Memory {
  static constexpr const char* noun = "memory";
  uint8_t* data;
  size_t byteLength;
  std::shared_ptr<void> owner;
  // Whether it has pages to itself, and whether JavaScript has been given an ArrayBuffer over them.
  bool isMapped = false;
  bool isViewed = false;

  // The address, once it is sure that `rows` rows, which start `rowPitch` bytes apart, are inside.
  uint8_t* span(uint64_t byteOffset, uint64_t rowBytes, uint64_t rows = 1, uint64_t rowPitch = 0) const {
    const auto end = static_cast<unsigned __int128>(rows > 0 ? rows - 1 : 0) * rowPitch + rowBytes + byteOffset;
    if (end > byteLength) throw std::out_of_range("the range leaves its memory");
    return data + byteOffset;
  }

  // An ArrayBuffer may be in use by another addon's thread, so its addresses stay valid until it is collected. Only the
  // pages behind them go back to the system.
  void abandon() const {
    if (isMapped && isViewed) madvise(data, byteLength, MADV_DONTNEED);
  }
};

inline Memory allocateMemory(size_t byteLength, size_t alignment) {
  constexpr size_t leastMappedBytes = 256 << 10, hugePageBytes = 2 << 20;
  if (byteLength < leastMappedBytes) {
    void* data;
    if (posix_memalign(&data, std::max(alignment, sizeof data), byteLength) != 0) throw std::bad_alloc();
    return {static_cast<uint8_t*>(data), byteLength, {data, std::free}};
  }
  // Padding that is never touched takes addresses alone.
  const size_t boundary = std::max(alignment, byteLength < hugePageBytes ? 1 : hugePageBytes);
  const size_t mappedBytes = byteLength + boundary;
  void* start = mmap(nullptr, mappedBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  uint8_t* data = static_cast<uint8_t*>(start) + (-reinterpret_cast<uintptr_t>(start) & (boundary - 1));
#ifdef __linux__
  madvise(data, byteLength, MADV_HUGEPAGE);
  // Node forks to start the compiler. That would otherwise make each page fault at its next write.
  madvise(start, mappedBytes, MADV_DONTFORK);
#endif
  return {data, byteLength, {start, [mappedBytes](void* start) { munmap(start, mappedBytes); }}, true};
}

// A share in the bytes behind an ArrayBuffer, which keeps them where they are whatever JavaScript does with it. Null
// where they can shrink, or where the engine is not V8.
//
// Node-API has no such call, and its references do not stop a transfer. So this finds V8's own by name, which needs no
// header and ties the addon to no version. A napi_value is V8's pointer to the object.
inline std::shared_ptr<void> shareBackingStore(napi_value arrayBuffer) {
  static const auto backingStoreOf = reinterpret_cast<std::shared_ptr<void> (*)(napi_value)>(
      dlsym(RTLD_DEFAULT, "_ZN2v811ArrayBuffer15GetBackingStoreEv"));
  static const auto isResizable = reinterpret_cast<bool (*)(const void*)>(
      dlsym(RTLD_DEFAULT, "_ZNK2v812BackingStore27IsResizableByUserJavaScriptEv"));
  if (!backingStoreOf || !isResizable) return nullptr;
  const auto store = backingStoreOf(arrayBuffer);
  return isResizable(store.get()) ? nullptr : store;
}

}  // namespace halyard
