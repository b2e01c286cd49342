// Threads for calls that wait for the device. libuv's pool would not do: four long waits would stop all file I/O.

#pragma once

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

namespace halyard {

// Starts tasks in order, on threads that come as they are needed and go when they have been idle for a while.
class Threads {
 public:
  explicit Threads(size_t limit) : limit_(limit) {}

  // `task` must not throw.
  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (tasks_.size() >= idle_ && count_ < limit_) {
      try {
        std::thread([this] { work(); }).detach();
        count_++;
      } catch (const std::system_error&) {
        // The system allows no more threads, so the task waits for one of ours.
        if (count_ == 0) throw;
      }
    }
    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }

  bool includesCaller() const { return current_ == this; }

 private:
  void work() {
    current_ = this;
    std::unique_lock lock(mutex_);
    for (;;) {
      idle_++;
      const bool found = posted_.wait_for(lock, std::chrono::seconds(10), [this] { return !tasks_.empty(); });
      idle_--;
      if (!found) break;
      auto task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
      task = nullptr;
      lock.lock();
    }
    count_--;
  }

  static inline thread_local const Threads* current_ = nullptr;
  const size_t limit_;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<std::function<void()>> tasks_;
  size_t count_ = 0;
  size_t idle_ = 0;
};

// Neither is ever destroyed, since their threads may outlive main().
inline Threads& waiters = *new Threads(SIZE_MAX);
// Frees things, in order. The driver waits for the whole device before it frees memory or unloads a module.
inline Threads& reclaimer = *new Threads(1);

// Blocks until everything that was given up so far has been freed.
inline void awaitReclaimer() {
  const auto reached = std::make_shared<std::promise<void>>();
  const auto future = reached->get_future();
  reclaimer.post([reached] { reached->set_value(); });
  future.wait();
}

// memcpy on up to four cores, since one core is slower than the PCIe link that it feeds.
inline void copyInParallel(uint8_t* destination, const uint8_t* source, size_t byteLength) {
  constexpr size_t sliceBytes = 256 << 10;
  static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1u, 4u);
  const size_t slices = (byteLength + sliceBytes - 1) / sliceBytes;
  if (slices < 4) return void(std::memmove(destination, source, byteLength));

  struct Progress {
    std::atomic<size_t> taken{0}, done{0};
  };
  const auto progress = std::make_shared<Progress>();
  // A helper that wakes late finds no slice left, and touches no memory.
  const auto copySlices = [=] {
    for (size_t slice; (slice = progress->taken++) < slices; progress->done++) {
      const size_t start = slice * sliceBytes;
      std::memmove(destination + start, source + start, std::min(sliceBytes, byteLength - start));
    }
  };
  for (size_t helper = 1; helper < cores; helper++) waiters.post(copySlices);
  copySlices();
  while (progress->done < slices) std::this_thread::yield();
}

}  // namespace halyard
