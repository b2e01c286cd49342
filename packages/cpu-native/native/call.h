// The addon's objects, and one call from JavaScript. JavaScript knows an object only by a number that is never used
// again, so a stale or made-up one is an error and not a wild pointer.

#pragma once

#include <optional>
#include <unordered_map>
#include <utility>
#include <variant>

#include "common/library.h"
#include "mailbox.h"
#include "memory.h"
#include "pool.h"

namespace halyard {

struct Kernel {
  static constexpr const char* noun = "a kernel";
  explicit Kernel(const std::string& path) : library(path) {}
  ~Kernel() { library.unload(); }

  Library library;
  void (*run)(const void* arguments, uint32_t firstUnit, uint32_t endUnit, uint32_t thread) = nullptr;
};

struct Device {
  static constexpr const char* noun = "a device";
  Device(unsigned threads, std::shared_ptr<Mailbox> mailbox) : mailbox(std::move(mailbox)), pool(threads) {}
  ~Device() { mailbox->close(); }

  const std::shared_ptr<Mailbox> mailbox;
  Pool pool;
};

struct Stream {
  static constexpr const char* noun = "a stream";
  std::shared_ptr<Device> device;
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
  // Set while its commands go into a graph.
  std::optional<Steps> recorded = {};
};

struct Graph {
  static constexpr const char* noun = "a graph";
  std::shared_ptr<Device> device;
  std::shared_ptr<const Steps> steps;
};

struct Timer {
  static constexpr const char* noun = "a timer";
  std::shared_ptr<Device> device;
  // A deque grows without moving the elements that threads are yet to write.
  std::shared_ptr<std::deque<double>> times = std::make_shared<std::deque<double>>();
};

// What the addon keeps for one JavaScript thread. When that ends, so do its devices' threads, before V8 frees anything.
struct Instance {
  template <typename... T>
  using AnyOf = std::variant<std::shared_ptr<T>...>;

  std::unordered_map<uint64_t, AnyOf<Memory, Kernel, Device, Stream, Graph, Timer>> objects;
  uint64_t lastId = 0;
  // Reused, so that a tiny launch allocates nothing.
  std::vector<uint64_t> launchArguments;
};

// A position in memory.
struct Place {
  std::shared_ptr<Memory> memory;
  uint64_t byteOffset;

  uint8_t* span(uint64_t rowBytes, uint64_t rows = 1, uint64_t rowPitch = 0) const {
    return memory->span(byteOffset, rowBytes, rows, rowPitch);
  }
};

class Call : public Arguments {
 public:
  explicit Call(const Napi::CallbackInfo& info) : Arguments(info), instance(*env.GetInstanceData<Instance>()) {}

  template <typename T>
  const std::shared_ptr<T>& find(uint64_t id) const {
    const auto entry = instance.objects.find(id);
    const auto* found = entry == instance.objects.end() ? nullptr : std::get_if<std::shared_ptr<T>>(&entry->second);
    if (!found) refuse(std::string("the number of ") + T::noun + " that has not been destroyed");
    return *found;
  }

  template <typename T>
  const std::shared_ptr<T>& object() {
    return find<T>(size());
  }

  Place place() { return {object<Memory>(), size()}; }

  template <typename T, typename... Parts>
  Napi::Value add(Parts&&... parts) {
    instance.objects.emplace(instance.lastId + 1, std::make_shared<T>(std::forward<Parts>(parts)...));
    return number(++instance.lastId);
  }

  Napi::Value number(uint64_t value) const { return Napi::Number::New(env, static_cast<double>(value)); }

  Instance& instance;
};

}  // namespace halyard
