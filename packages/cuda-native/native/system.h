// What the driver and NVRTC need that differs between operating systems.

#pragma once

#include <cstdint>

#include "common/library.h"

#ifndef _WIN32
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace halyard {

// NVRTC opens this library by its bare name, which fails outside the library path unless it is loaded already.
inline void preloadNvrtcBuiltins(const std::string& nvrtcPath, int major, int minor) {
  const std::string folder = nvrtcPath.substr(0, nvrtcPath.find_last_of("/\\") + 1);
  try {
#ifdef _WIN32
    Library(folder + "nvrtc-builtins64_" + std::to_string(major) + std::to_string(minor) + ".dll");
#else
    Library(folder + "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor));
#endif
  } catch (const std::runtime_error&) {
    // NVRTC may find it elsewhere, and names it in its log if not.
  }
}

// The driver follows a context, stream or event handle without checking it. This tells a handle from a stray number.
inline bool couldBeHandle(uint64_t address) {
  if (address == 0 || address % alignof(void*) != 0) return false;
#ifdef _WIN32
  MEMORY_BASIC_INFORMATION region;
  return VirtualQuery(reinterpret_cast<void*>(address), &region, sizeof region) && region.State == MEM_COMMIT &&
         region.Protect == PAGE_READWRITE;
#else
  const uint64_t pageBytes = sysconf(_SC_PAGESIZE);
  return msync(reinterpret_cast<void*>(address - address % pageBytes), 1, MS_ASYNC) == 0;
#endif
}

}  // namespace halyard
