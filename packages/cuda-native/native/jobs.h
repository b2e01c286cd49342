// Work that runs off the event loop and settles a promise.

#pragma once

#include "common/arguments.h"
#include "driver.h"
#include "threads.h"

namespace halyard {

// `Work` runs on another thread and touches no JavaScript value. What it returns makes the result, back on the loop.
using Finish = std::function<Napi::Value(Napi::Env)>;
using Work = std::function<Finish()>;

inline Napi::Value nothing(Napi::Env env) { return env.Undefined(); }

// Runs `body`, and gives C++ exceptions a JavaScript form.
template <typename Body>
Napi::Value translating(Napi::Env env, Body body) {
  try {
    return body();
  } catch (const Napi::Error&) {
    throw;
  } catch (const StatusError& cause) {
    auto error = Napi::Error::New(env, cause.what());
    error.Set("status", cause.status);
    throw error;
  } catch (const std::exception& cause) {
    throw Napi::Error::New(env, cause.what());
  }
}

class Job {
 public:
  Job(Napi::Env env, Work work) : deferred_(env), work_(std::move(work)) {}

  Napi::Promise promise() const { return deferred_.Promise(); }

  void run() {
    try {
      finish_ = work_();
    } catch (...) {
      finish_ = [error = std::current_exception()](Napi::Env) -> Napi::Value { std::rethrow_exception(error); };
    }
    work_ = nullptr;
  }

  void settle(Napi::Env env) {
    try {
      try {
        deferred_.Resolve(translating(env, [&] { return finish_(env); }));
      } catch (const Napi::Error& error) {
        deferred_.Reject(error.Value());
      }
    } catch (const Napi::Error&) {
      // The worker is being terminated, and runs no more JavaScript.
    }
  }

 private:
  Napi::Promise::Deferred deferred_;
  Work work_;
  Finish finish_;
};

// For work that is slow but never waits for the device. Node lets such work end before the process does, which
// matters: NVRTC crashes if its exit handlers run during a compilation.
inline Napi::Promise runOnLibuv(Napi::Env env, Work work) {
  struct Worker : Napi::AsyncWorker {
    Job job;
    Worker(Napi::Env env, Work work) : AsyncWorker(env, "halyard-cuda"), job(env, std::move(work)) {}
    void Execute() override { job.run(); }
    void OnOK() override { job.settle(Env()); }
  };
  auto* worker = new Worker(env, std::move(work));
  worker->Queue();
  return worker->job.promise();
}

// Carries finished jobs from our own threads to one event loop, which it keeps alive only while a job is out.
class Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  static std::shared_ptr<Mailbox> open(Napi::Env env) {
    const auto mailbox = std::make_shared<Mailbox>();
    mailbox->channel_ = Channel::New(env, "halyard-cuda", 0, 1, mailbox.get(), [mailbox](Napi::Env, void*, Mailbox*) {
      const std::lock_guard lock(mailbox->mutex_);
      mailbox->closed_ = true;
    });
    mailbox->channel_.Unref(env);
    return mailbox;
  }

  Napi::Promise run(Napi::Env env, Threads& threads, Work work) {
    auto* job = new Job(env, std::move(work));
    threads.post([self = shared_from_this(), job] {
      job->run();
      const std::lock_guard lock(self->mutex_);
      self->closed_ = self->closed_ || self->channel_.NonBlockingCall(job) != napi_ok;
      if (self->closed_) delete job;
    });
    if (pending_++ == 0) channel_.Ref(env);
    return job->promise();
  }

 private:
  // Node calls this with no environment for the jobs that are left when the loop ends.
  static void deliver(Napi::Env env, Napi::Function, Mailbox* self, Job* finished) {
    const std::unique_ptr<Job> job(finished);
    if (env == nullptr) return;
    if (--self->pending_ == 0) self->channel_.Unref(env);
    job->settle(env);
  }

  using Channel = Napi::TypedThreadSafeFunction<Mailbox, Job, deliver>;
  Channel channel_;
  std::mutex mutex_;
  bool closed_ = false;
  size_t pending_ = 0;
};

}  // namespace halyard
