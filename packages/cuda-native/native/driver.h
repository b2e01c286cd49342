// Loads the driver, and turns its statuses into exceptions.

#pragma once

#include <mutex>

#include "api.h"
#include "system.h"

namespace halyard {

// Shared by every thread of the process. It is filled in once, before any context exists.
inline cu::Driver driver;

// A call that a library refused. `status` is the name of the code, such as CUDA_ERROR_OUT_OF_MEMORY.
struct StatusError : std::runtime_error {
  StatusError(const std::string& status, const std::string& message) : runtime_error(message), status(status) {}
  std::string status;
};

inline void check(int status, const char* call) {
  if (status == cu::Success) return;
  const char* name = nullptr;
  const char* meaning = nullptr;
  driver.cuGetErrorName(status, &name);
  driver.cuGetErrorString(status, &meaning);
  const std::string code = name ? name : "error " + std::to_string(status);
  throw StatusError(code, std::string(call) + " gave " + code + (meaning ? " (" + std::string(meaning) + ")" : ""));
}

#define CU(function, ...) ::halyard::check(::halyard::driver.function(__VA_ARGS__), #function)

// The first library that loads stays for good.
inline void loadDriver(const std::string& path) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (driver.cuInit) return;
  const Library library(path);
  cu::Driver loaded;
#define X(name, ...) library.require(#name, loaded.name);
  HALYARD_DRIVER_FUNCTIONS(X)
#undef X
#define X(name, ...) library.find(#name, loaded.name);
  HALYARD_NEWER_DRIVER_FUNCTIONS(X)
#undef X
  if (!loaded.cuEventElapsedTime_v2) library.require("cuEventElapsedTime", loaded.cuEventElapsedTime_v2);
  driver = loaded;
}

// Makes a context current for a scope. Other CUDA code on this thread then finds its own context as it left it.
class PushedContext {
 public:
  explicit PushedContext(cu::Context context) { CU(cuCtxPushCurrent_v2, context); }
  PushedContext(const PushedContext&) = delete;
  ~PushedContext() {
    cu::Context popped;
    driver.cuCtxPopCurrent_v2(&popped);
  }
};

// While any thread captures a stream into a graph, the driver by default refuses calls that allocate, free, query or
// wait, on every thread, and invalidates the capture: the graph might have relied on them. No other library's graph
// relies on our calls, so this lifts that rule for a scope.
class RelaxedCapture {
 public:
  RelaxedCapture() { CU(cuThreadExchangeStreamCaptureMode, &mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { driver.cuThreadExchangeStreamCaptureMode(&mode_); }

 private:
  int mode_ = cu::CaptureModeRelaxed;
};

// The scope of the addon's own calls in a context.
struct Current : RelaxedCapture, PushedContext {
  using PushedContext::PushedContext;
};

}  // namespace halyard
