// What the addon keeps for one JavaScript thread. JavaScript knows a resource only by a number that is never used
// again, so a stale or made-up one is an error and not a wild pointer.

#pragma once

#include <unordered_map>
#include <vector>

#include "jobs.h"
#include "resources.h"

namespace halyard {

class Instance {
 public:
  explicit Instance(Napi::Env env) : mailbox(Mailbox::open(env)) {}

  static Instance& of(Napi::Env env) { return *env.GetInstanceData<Instance>(); }

  Napi::Number add(Napi::Env env, std::shared_ptr<Resource> resource) {
    resources_.emplace(++lastId_, std::move(resource));
    return Napi::Number::New(env, static_cast<double>(lastId_));
  }

  template <typename T>
  std::shared_ptr<T> find(uint64_t id) const {
    const auto entry = resources_.find(id);
    return entry == resources_.end() ? nullptr : std::dynamic_pointer_cast<T>(entry->second);
  }

  // An ArrayBuffer over host-visible memory, which `remove` detaches.
  Napi::ArrayBuffer view(Napi::Env env, uint64_t id, void* data, size_t byteLength) {
    const auto hold = std::make_shared<std::shared_ptr<Resource>>(resources_.at(id));
    const auto buffer = Napi::ArrayBuffer::New(env, data, byteLength, [hold](Napi::Env, void*) { hold->reset(); });
    views_[id].push_back({Napi::Persistent(buffer), hold});
    return buffer;
  }

  void remove(uint64_t id) {
    if (const auto views = views_.extract(id)) {
      for (const View& view : views.mapped()) {
        // JavaScript has moved the bytes to another ArrayBuffer, so the memory stays until that one is collected.
        if (view.buffer.Value().IsDetached()) continue;
        view.buffer.Value().Detach();
        view.hold->reset();
      }
    }
    resources_.erase(id);
  }

  // A worker that ends with open devices gives their memory back, once the device has finished with it.
  ~Instance() {
    if (!hasDriver) return;
    for (const auto& entry : views_) {
      for (const View& view : entry.second) view.hold->reset();
    }
    views_.clear();
    reclaimer.post([this] {
      for (const auto& entry : resources_) {
        if (auto* context = dynamic_cast<Context*>(entry.second.get())) context->abandoned = !context->retained;
      }
      for (const auto& entry : resources_) {
        if (const auto* stream = dynamic_cast<Stream*>(entry.second.get())) awaitStream(*stream);
      }
      resources_.clear();
    });
    awaitReclaimer();
  }

  const std::shared_ptr<Mailbox> mailbox;
  // Until this thread has seen the driver load, the table of its functions may be empty.
  bool hasDriver = false;

 private:
  // An adopted stream may have been destroyed by its owner by now, so only a wait for its whole context is safe.
  static void awaitStream(const Stream& stream) {
    stream.context->ignoringErrors([&] {
      stream.owned ? driver.cuEventSynchronize(recordEvent(stream, false)->handle) : driver.cuCtxSynchronize();
    });
  }

  struct View {
    Napi::Reference<Napi::ArrayBuffer> buffer;
    std::shared_ptr<std::shared_ptr<Resource>> hold;
  };

  std::unordered_map<uint64_t, std::shared_ptr<Resource>> resources_;
  std::unordered_map<uint64_t, std::vector<View>> views_;
  uint64_t lastId_ = 0;
};

}  // namespace halyard
