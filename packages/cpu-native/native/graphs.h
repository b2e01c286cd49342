// The functions that keep commands to run again, and those that time them.

#pragma once

#include <cmath>

#include "call.h"

namespace halyard {

inline Napi::Value beginGraph(Call& call) {
  call.object<Stream>()->recorded.emplace();
  return call.env.Undefined();
}

inline Napi::Value endGraph(Call& call) {
  Stream& stream = *call.object<Stream>();
  if (!stream.recorded || stream.recorded->empty()) call.refuse("a stream that has recorded a command");
  const auto steps = std::make_shared<const Steps>(*std::exchange(stream.recorded, std::nullopt));
  return call.add<Graph>(Graph{stream.device, steps});
}

inline Napi::Value replay(Call& call) {
  const Stream& stream = *call.object<Stream>();
  const Graph& graph = *call.object<Graph>();
  // Kernels rely on their own device's count of threads.
  if (graph.device != stream.device) call.refuse("a graph of the stream's device");
  stream.device->pool.post(stream.queue, {{}, false, graph.steps});
  return call.env.Undefined();
}

inline Napi::Value createTimer(Call& call) { return call.add<Timer>(Timer{call.object<Device>()}); }

inline Napi::Value stamp(Call& call) {
  const Stream& stream = *call.object<Stream>();
  const Timer& timer = *call.object<Timer>();
  if (timer.device != stream.device) call.refuse("a timer of the stream's device");
  double* time = &timer.times->emplace_back(NAN);
  stream.device->pool.post(stream.queue, {{[time, times = timer.times](auto...) { *time = nowInMilliseconds(); }}});
  return call.env.Undefined();
}

inline Napi::Value readTimer(Call& call) {
  const Timer& timer = *call.object<Timer>();
  auto times = Napi::Float64Array::New(call.env, timer.times->size());
  const auto lock = timer.device->pool.acquire();
  std::copy(timer.times->begin(), timer.times->end(), times.Data());
  return times;
}

}  // namespace halyard
