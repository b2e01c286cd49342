// Tells one JavaScript function of the marks that threads reach. It keeps the event loop alive only while one is due.

#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "common/arguments.h"

namespace halyard {

inline double nowInMilliseconds() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

class Mailbox {
 public:
  static std::shared_ptr<Mailbox> open(Napi::Env env, Napi::Function listener) {
    const auto self = std::make_shared<Mailbox>();
    self->channel_ = Channel::New(env, listener, "halyard-cpu", 0, 1, self.get(), [self](Napi::Env, void*, Mailbox*) {
      const std::lock_guard lock(self->mutex_);
      self->isClosed_ = true;
    });
    self->channel_.Unref(env);
    return self;
  }

  void expect(Napi::Env env) {
    if (due_++ == 0) channel_.Ref(env);
  }

  // From any thread.
  void send(uint64_t mark) {
    auto* arrival = new Arrival{mark, nowInMilliseconds()};
    const std::lock_guard lock(mutex_);
    isClosed_ = isClosed_ || channel_.NonBlockingCall(arrival) != napi_ok;
    if (isClosed_) delete arrival;
  }

  void close() {
    const std::lock_guard lock(mutex_);
    if (!isClosed_) channel_.Release();
    isClosed_ = true;
  }

 private:
  struct Arrival {
    uint64_t mark;
    double milliseconds;
  };

  // Node calls this with no environment for the arrivals that are left when the loop ends.
  static void deliver(Napi::Env env, Napi::Function listener, Mailbox* self, Arrival* sent) {
    const std::unique_ptr<Arrival> arrival(sent);
    if (env == nullptr) return;
    try {
      if (--self->due_ == 0) self->channel_.Unref(env);
      listener({Napi::Number::New(env, arrival->mark), Napi::Number::New(env, arrival->milliseconds)});
    } catch (const Napi::Error&) {
      // The worker is being terminated, and runs no more JavaScript.
    }
  }

  using Channel = Napi::TypedThreadSafeFunction<Mailbox, Arrival, deliver>;
  Channel channel_;
  std::mutex mutex_;
  bool isClosed_ = false;
  size_t due_ = 0;
};

}  // namespace halyard
