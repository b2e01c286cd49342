// The driver's objects, each freed by its destructor. Each keeps its context alive.

#pragma once

#include "driver.h"
#include "threads.h"

namespace halyard {

struct Resource {
  Resource() = default;
  Resource(const Resource&) = delete;
  virtual ~Resource() = default;
};

struct Context : Resource {
  static constexpr const char* noun = "a context";
  cu::Context handle = nullptr;
  int device = 0;
  bool retained = false;
  // Set on an adopted context when its JavaScript thread ends: its owner may have destroyed it by then.
  std::atomic<bool> abandoned{false};

  // For destructors, which have nobody to report to.
  template <typename Call>
  void quietly(Call call) const {
    if (abandoned) return;
    try {
      const Current current(handle);
      call();
    } catch (const StatusError&) {
    }
  }

  // A free waits for the device, and may hold up other threads' calls meanwhile. Waiting first keeps that time short.
  template <typename Call>
  void whenIdle(Call call) const {
    quietly([&] {
      driver.cuCtxSynchronize();
      call();
    });
  }

  ~Context() override {
    if (retained) driver.cuDevicePrimaryCtxRelease_v2(device);
  }
};

struct InContext : Resource {
  std::shared_ptr<Context> context;
  // False for an adopted handle, and until the driver has made ours.
  bool owned = false;
};

struct Memory : InContext {
  static constexpr const char* noun = "memory";
  enum Kind { Device, Pinned, Managed } kind = Device;
  // With unified addressing, the host's address of pinned and managed memory is the same number.
  cu::Address address = 0;
  size_t byteLength = 0;

  ~Memory() override {
    if (!owned) return;
    context->whenIdle([this] {
      kind == Pinned ? driver.cuMemFreeHost(reinterpret_cast<void*>(address)) : driver.cuMemFree_v2(address);
    });
  }
};

struct Stream : InContext {
  static constexpr const char* noun = "a stream";
  cu::Stream handle = nullptr;

  ~Stream() override {
    if (owned) context->quietly([this] { driver.cuStreamDestroy_v2(handle); });
  }
};

struct Event : InContext {
  static constexpr const char* noun = "an event";
  cu::Event handle = nullptr;

  ~Event() override {
    if (owned) context->quietly([this] { driver.cuEventDestroy_v2(handle); });
  }
};

struct Kernel : InContext {
  static constexpr const char* noun = "a kernel";
  cu::Module module = nullptr;
  cu::Function handle = nullptr;

  ~Kernel() override {
    if (owned) context->whenIdle([this] { driver.cuModuleUnload(module); });
  }
};

// For what is freed by a call that waits for the device, whichever thread lets go of it last.
template <typename T>
std::shared_ptr<T> makeReclaimed() {
  return {new T, [](T* resource) {
            if (reclaimer.includesCaller()) return delete resource;
            reclaimer.post([resource] { delete resource; });
          }};
}

template <typename T>
std::shared_ptr<T> create(std::shared_ptr<Context> context) {
  constexpr bool blocks = std::is_same_v<T, Memory> || std::is_same_v<T, Kernel>;
  auto resource = blocks ? makeReclaimed<T>() : std::make_shared<T>();
  resource->context = std::move(context);
  return resource;
}

}  // namespace halyard
