// The driver's objects, each freed by its destructor. Each keeps its context alive.

#pragma once

#include <map>

#include "driver.h"
#include "threads.h"

namespace halyard {

struct Resource {
  Resource() = default;
  Resource(const Resource&) = delete;
  virtual ~Resource() = default;
};

struct Event;

struct Context : Resource {
  static constexpr const char* noun = "a context";
  cu::Context handle = nullptr;
  int device = 0;
  bool retained = false;
  // Set on an adopted context when its JavaScript thread ends: its owner may have destroyed it by then.
  std::atomic<bool> abandoned{false};

  // For destructors, which have nobody to report to.
  template <typename Call>
  void ignoringErrors(Call call) const {
    if (abandoned) return;
    try {
      const Current current(handle);
      call();
    } catch (const StatusError&) {
    }
  }

  // Before it frees, the driver may wait for the device. It spins meanwhile, and may hold up other threads' calls.
  // Sleeping on our streams' last events first keeps that short. cuCtxSynchronize would not do: it spins too, and it
  // invalidates any capture in the context, whatever the capture mode.
  template <typename Call>
  void whenIdle(Call call);

  void setLastEvent(cu::Stream stream, const std::shared_ptr<Event>& event) {
    const std::lock_guard lock(mutex_);
    lastEvents_[stream] = event;
  }

  void forgetStream(cu::Stream stream) {
    const std::lock_guard lock(mutex_);
    lastEvents_.erase(stream);
  }

  ~Context() override {
    if (!retained) return;
    try {
      const RelaxedCapture relaxed;
      CU(cuDevicePrimaryCtxRelease_v2, device);
    } catch (const StatusError&) {
    }
  }

 private:
  std::mutex mutex_;
  // An event that has been destroyed is one that nobody waits for any more.
  std::map<cu::Stream, std::weak_ptr<Event>> lastEvents_;
};

struct InContext : Resource {
  std::shared_ptr<Context> context;
  // False for an adopted handle, and until the driver has made ours.
  bool owned = false;
};

struct Memory : InContext {
  static constexpr const char* noun = "memory";
  enum Kind { Device, Pinned, Managed } kind = Device;
  cu::Address address = 0;
  // Null for device memory. It is the same number as `address`, except in memory that its owner pinned by registering.
  uint8_t* hostAddress = nullptr;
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
    context->forgetStream(handle);
    if (owned) context->ignoringErrors([this] { driver.cuStreamDestroy_v2(handle); });
  }
};

struct Event : InContext {
  static constexpr const char* noun = "an event";
  cu::Event handle = nullptr;

  ~Event() override {
    if (owned) context->ignoringErrors([this] { driver.cuEventDestroy_v2(handle); });
  }
};

template <typename Call>
void Context::whenIdle(Call call) {
  std::unique_lock lock(mutex_);
  const auto lastEvents = lastEvents_;
  lock.unlock();
  ignoringErrors([&] {
    for (const auto& entry : lastEvents) {
      if (const auto event = entry.second.lock()) driver.cuEventSynchronize(event->handle);
    }
    call();
  });
}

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

// The stream's context must be current.
inline std::shared_ptr<Event> recordEvent(const Stream& stream, bool timing) {
  const auto event = create<Event>(stream.context);
  // Without the first flag, a thread that waits for the event spins.
  CU(cuEventCreate, &event->handle, cu::EventBlockingSync | (timing ? 0 : cu::EventDisableTiming));
  event->owned = true;
  CU(cuEventRecord, event->handle, stream.handle);
  stream.context->setLastEvent(stream.handle, event);
  return event;
}

}  // namespace halyard
