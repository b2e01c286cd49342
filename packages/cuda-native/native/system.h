// All that differs between operating systems.

#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace halyard {

// A shared library. It is never unloaded, since the driver and NVRTC keep threads and exit handlers of their own.
class Library {
 public:
  explicit Library(const std::string& path) : path_(path) {
#ifdef _WIN32
    handle_ = LoadLibraryA(path.c_str());
    if (!handle_) throw std::runtime_error(path + ": Windows error " + std::to_string(GetLastError()));
#else
    handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle_) throw std::runtime_error(dlerror());
#endif
  }

  template <typename Function>
  bool find(const char* name, Function*& function) const {
#ifdef _WIN32
    function = reinterpret_cast<Function*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
#else
    function = reinterpret_cast<Function*>(dlsym(handle_, name));
#endif
    return function != nullptr;
  }

  template <typename Function>
  void require(const char* name, Function*& function) const {
    if (!find(name, function)) throw std::runtime_error(path_ + " has no " + name);
  }

 private:
  std::string path_;
  void* handle_;
};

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

// Node unloads an addon with the last worker that used it, but our threads may still be running its code.
inline void keepAddonLoaded() {
  static const char anchor = 0;
#ifdef _WIN32
  HMODULE self;
  GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &anchor, &self);
#else
  Dl_info self;
  if (dladdr(&anchor, &self)) dlopen(self.dli_fname, RTLD_LAZY | RTLD_NODELETE);
#endif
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
