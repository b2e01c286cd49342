// Threads that run the jobs of each queue in order, with no help from JavaScript. Queues take turns, a chunk at a time.

#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace halyard {

// How a job's units are handed out. Chunks start large and shrink, so that the threads end together.
struct Split {
  uint64_t units = 0;
  uint64_t leastChunk = 1;
  uint64_t mostChunk = 1;
};

using Run = std::function<void(uint64_t firstUnit, uint64_t endUnit, unsigned thread)>;

// A step with no units is a mark: it is run once, under the pool's lock, when the queue gets to it.
struct Step {
  Run run;
  Split split = {};
};

using Steps = std::vector<Step>;

// One step, or those of a graph, which has no marks.
struct Job {
  Step own;
  // For a mark: whether the queue then stands still, until `resume`.
  bool pauses = false;
  std::shared_ptr<const Steps> graph = nullptr;
  size_t position = 0;
  uint64_t nextUnit = 0;
  unsigned runningChunks = 0;

  const Step& step() const { return graph ? (*graph)[position] : own; }
};

struct Queue {
  std::deque<Job> jobs;
  bool isPaused = false;
  // Whether every job has finished. It alone may be read without the lock.
  std::atomic<bool> isIdle{true};
};

class Pool {
 public:
  using Lock = std::unique_lock<std::mutex>;

  explicit Pool(unsigned threadCount) : threadCount(threadCount) {}

  // Chunks that have begun are finished, and the rest are dropped.
  ~Pool() {
    {
      const auto lock = acquire();
      isStopping_ = true;
    }
    offered_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  // Throws only if there is no thread and none can be started.
  void post(const std::shared_ptr<Queue>& queue, Job job) {
    const auto lock = acquire();
    if (threads_.empty() && job.step().split.units > 0) startThread();
    queue->jobs.push_back(std::move(job));
    if (queue->isIdle.exchange(false)) rouse(advance(queue));
  }

  void resume(const std::shared_ptr<Queue>& queue) {
    const auto lock = acquire();
    if (!queue->isPaused) return;
    queue->isPaused = false;
    rouse(advance(queue));
  }

  // The lock is held for far less time than a sleep takes.
  Lock acquire() {
    for (int attempt = 0; attempt < 200; attempt++) {
      if (mutex_.try_lock()) return Lock(mutex_, std::adopt_lock);
    }
    return Lock(mutex_);
  }

  const unsigned threadCount;

 private:
  // About what it takes to put a thread to sleep and wake it.
  static constexpr std::chrono::microseconds spinTime{60};

  // Passes the marks at the front of a queue, and offers the job behind them. Gives how many threads that can use.
  uint64_t advance(const std::shared_ptr<Queue>& queue) {
    while (!queue->isPaused && !queue->jobs.empty()) {
      const Job& job = queue->jobs.front();
      if (const Split& split = job.step().split; split.units > 0) {
        ready_.push_back(queue);
        hasWork_ = true;
        return std::max<uint64_t>(split.units / split.leastChunk, 1);
      }
      const Run run = job.own.run;
      queue->isPaused = job.pauses;
      queue->jobs.pop_front();
      // Whoever hears of the mark must find the queue idle already.
      queue->isIdle = !queue->isPaused && queue->jobs.empty();
      run(0, 0, 0);
    }
    queue->isIdle = !queue->isPaused;
    return 0;
  }

  void startThread() { threads_.emplace_back(&Pool::work, this, threads_.size()); }

  // Sees to it that so many threads come for work, where there are that many to spare.
  void rouse(uint64_t wanted) {
    const uint64_t starting = threads_.size() - started_;
    uint64_t coming = spinning_ + starting;
    for (unsigned woken = 0; coming < wanted && woken < sleeping_; woken++, coming++) offered_.notify_one();
    try {
      for (; coming < wanted && threads_.size() < threadCount && !isStopping_; coming++) startThread();
    } catch (const std::system_error&) {
      // The system allows no more threads, so those that there are do the work.
    }
  }

  void work(unsigned thread) {
    Lock lock = acquire();
    started_++;
    while (!isStopping_) ready_.empty() ? rest(lock) : runChunk(lock, thread);
  }

  void runChunk(Lock& lock, unsigned thread) {
    const auto queue = std::move(ready_.front());
    ready_.pop_front();
    Job& job = queue->jobs.front();
    const auto [units, leastChunk, mostChunk] = job.step().split;
    const uint64_t first = job.nextUnit;
    const uint64_t chunk = std::max(std::min((units - first) / (2 * threadCount), mostChunk), leastChunk);
    const uint64_t end = job.nextUnit = units - first < chunk + leastChunk ? units : first + chunk;
    job.runningChunks++;
    if (end < units) ready_.push_back(queue);
    hasWork_ = !ready_.empty();
    if (hasWork_) rouse(1);

    lock.unlock();
    job.step().run(first, end, thread);
    lock = acquire();

    if (--job.runningChunks > 0 || job.nextUnit < units) return;
    job.nextUnit = 0;
    if (!job.graph || ++job.position == job.graph->size()) queue->jobs.pop_front();
    if (const uint64_t wanted = advance(queue)) rouse(wanted - 1);
  }

  // Spins briefly, and then sleeps. Yielding lets the thread that issues the work have this core meanwhile.
  void rest(Lock& lock) {
    spinning_++;
    lock.unlock();
    const auto deadline = std::chrono::steady_clock::now() + spinTime;
    bool sawWork;
    while (!(sawWork = hasWork_) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    lock = acquire();
    spinning_--;
    if (sawWork || isStopping_ || !ready_.empty()) return;
    sleeping_++;
    offered_.wait(lock);
    sleeping_--;
  }

  std::mutex mutex_;
  std::condition_variable offered_;
  // The queues whose first job has units that nobody has taken.
  std::deque<std::shared_ptr<Queue>> ready_;
  // Whether there are any, for threads that do not hold the lock.
  std::atomic<bool> hasWork_{false};
  std::vector<std::thread> threads_;
  unsigned started_ = 0, spinning_ = 0, sleeping_ = 0;
  bool isStopping_ = false;
};

}  // namespace halyard
