// Shared libraries, on each operating system.

#pragma once

#include <stdexcept>
#include <string>

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace halyard {

// It stays loaded until `unload`, as a driver keeps threads and exit handlers of its own.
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

  void unload() {
#ifdef _WIN32
    FreeLibrary(static_cast<HMODULE>(handle_));
#else
    dlclose(handle_);
#endif
  }

 private:
  std::string path_;
  void* handle_;
};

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

}  // namespace halyard
