// A test double of the CUDA driver, built against the real cuda.h. It proves nothing about hardware.
//
// It has two devices, whose memory is the host's, and runs each stream on a thread. Where cuda.h promises an error,
// it gives that error. Where the real driver's behaviour is undefined, or it would block an event loop, the double
// prints the misuse and aborts, so that no caller can swallow it.

#pragma once

#include <cuda.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "../entry.h"

struct CUctx_st {
  int device = 0;
  // How often a primary context is retained. Others have 1 until they are destroyed.
  int references = 0;
  CUresult failure = CUDA_SUCCESS;
  std::set<CUcontext> peers;
};

struct Allocation {
  enum Kind { Device, Pinned, Managed } kind;
  CUcontext context;
  char* bytes;
  size_t size;
  void* base;
  ~Allocation() { free(base); }
};

struct Queue;

// A point in a queue: it is reached once `count` commands have finished.
struct Point {
  std::shared_ptr<Queue> queue;
  size_t count = 0;
  bool reached() const;
};

struct Command {
  // Runs without the lock. What it returns becomes the context's sticky error.
  std::function<CUresult()> run;
  // The allocations and modules that must outlive it.
  std::vector<std::shared_ptr<void>> uses = {};
  Point after = {};
  bool isKernel = false;
};

struct Queue {
  CUcontext context;
  std::deque<Command> commands;
  size_t submitted = 0, finished = 0;
  bool closed = false;
  std::condition_variable posted;
};

inline bool Point::reached() const { return !queue || queue->finished >= count; }

using Clock = std::chrono::steady_clock;

struct CUstream_st {
  std::shared_ptr<Queue> queue;
};

struct CUevent_st {
  CUcontext context;
  unsigned flags;
  Point point = {};
  std::shared_ptr<Clock::time_point> time = {};
};

struct CUfunc_st {
  CUcontext context;
  const Entry* entry;
  std::weak_ptr<void> library;
  int maxDynamicSharedBytes = 48 << 10;
};

struct CUmod_st {
  CUcontext context;
  std::shared_ptr<void> library;
  std::map<std::string, CUfunc_st> functions = {};
};

// Another library's capture of a stream into a graph.
struct Capture {
  CUcontext context;
  CUstreamCaptureMode mode;
  std::thread::id thread;
  bool invalidated = false;
};

constexpr int deviceCount = 2;
constexpr size_t deviceBytes = size_t(1) << 30;
constexpr int maxSharedBytes = 227 << 10;
constexpr int maxPitch = 2147483647;
constexpr int architectures[deviceCount] = {90, 86};

struct State {
  std::mutex mutex;
  std::condition_variable progressed;
  bool initialized = false;
  CUctx_st primaries[deviceCount];
  std::set<CUcontext> contexts;
  std::set<CUstream> streams;
  std::set<CUevent> events;
  std::set<CUmodule> modules;
  std::set<CUfunction> functions;
  std::set<CUgraph> graphs;
  std::set<CUgraphExec> executables;
  std::set<std::shared_ptr<Queue>> queues;
  std::map<CUcontext, std::shared_ptr<Queue>> defaultQueues;
  std::map<CUdeviceptr, std::shared_ptr<Allocation>> allocations;
  std::map<CUstream, Capture> captures;
  // What the next calls of each symbol give. Success lets a call run as usual.
  std::map<std::string, std::deque<CUresult>> injected;
  std::map<std::string, int> calls;
  // Waits in which the real driver spins: for a whole context, or for an event that does not ask for blocking.
  int spinningCalls = 0;
  // Copies, fills and events on an idle stream finish within their call, so the host never finds the device behind.
  bool fastDma = false;
};

// Never destroyed, since the streams' threads outlive main().
inline State& state = *new State;
inline thread_local std::vector<CUcontext> contextStack;
inline thread_local CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;
// Only JavaScript threads create streams.
inline thread_local bool isEventLoop = false;

[[noreturn]] inline void misuse(const std::string& what) {
  fprintf(stderr, "the CUDA driver double was misused: %s\n", what.c_str());
  abort();
}

inline void require(bool condition, CUresult status = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) throw status;
}

template <typename Handle>
Handle live(const std::set<Handle>& handles, Handle handle) {
  if (!handles.count(handle)) misuse("a handle was destroyed, or never existed");
  return handle;
}

// One call of the driver, under its lock.
struct Call {
  const char* name;
  std::unique_lock<std::mutex> lock{state.mutex};

  // The current context, failed or not.
  CUcontext anyContext() const {
    require(!contextStack.empty(), CUDA_ERROR_INVALID_CONTEXT);
    require(contextStack.back()->references > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    return contextStack.back();
  }

  CUcontext context() const {
    const CUcontext current = anyContext();
    require(current->failure == CUDA_SUCCESS, current->failure);
    return current;
  }

  void blocks() const {
    if (isEventLoop) misuse(std::string(name) + " can block, and was called on an event loop's thread");
  }

  // Fails, and invalidates them, if any captures are `affected`.
  template <typename Predicate>
  void conflictsWithCapture(Predicate affected) const {
    bool conflicts = false;
    for (auto& [stream, capture] : state.captures) {
      if (affected(capture)) conflicts = capture.invalidated = true;
    }
    require(!conflicts, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  }

  // The rule that cuda.h gives, under cuThreadExchangeStreamCaptureMode, for "potentially unsafe" calls. It does not
  // list them, so the double takes all that allocate, free, wait or query as such.
  void unsafeDuringCapture() const {
    conflictsWithCapture([](const Capture& capture) {
      if (captureMode == CU_STREAM_CAPTURE_MODE_RELAXED || capture.mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
      if (capture.thread == std::this_thread::get_id()) return true;
      return captureMode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture.mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    });
  }

  void await(Point point) {
    state.progressed.wait(lock, [&] { return point.reached(); });
  }

  bool isBusy(CUcontext context) const {
    for (const auto& queue : state.queues) {
      for (const Command& command : queue->commands) {
        if (queue->context == context && !command.uses.empty()) return true;
      }
    }
    return false;
  }

  void awaitContext(CUcontext context) {
    blocks();
    unsafeDuringCapture();
    state.spinningCalls += isBusy(context);
    std::vector<Point> ends;
    for (const auto& queue : state.queues) {
      if (queue->context == context) ends.push_back({queue, queue->submitted});
    }
    for (const Point& end : ends) await(end);
  }
};

template <typename Body>
CUresult serve(const char* name, Body body) {
  Call call{name};
  state.calls[name]++;
  if (!state.initialized) return CUDA_ERROR_NOT_INITIALIZED;
  if (auto& injected = state.injected[name]; !injected.empty()) {
    const CUresult status = injected.front();
    injected.pop_front();
    if (status != CUDA_SUCCESS) return status;
  }
  try {
    body(call);
    return CUDA_SUCCESS;
  } catch (CUresult status) {
    return status;
  }
}

// The body of a driver function. It throws the status that it fails with.
#define SERVE(...) { return serve(__func__, [&]([[maybe_unused]] Call& call) __VA_ARGS__); }
