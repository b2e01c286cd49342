// Streams, events, copies and fills.

#pragma once

#include "../call.h"

namespace halyard {

inline Napi::Value createStream(Call& call) {
  const auto stream = create<Stream>(call.resource<Context>());
  const Current current(stream->context->handle);
  CU(cuStreamCreate, &stream->handle, cu::StreamNonBlocking);
  stream->owned = true;
  return call.add(stream);
}

inline Napi::Value adoptStream(Call& call) {
  const auto stream = create<Stream>(call.resource<Context>());
  const uint64_t address = call.address();
  // 0, 1 and 2 stand for the default, the legacy and the per-thread stream.
  stream->handle = address <= 2 ? reinterpret_cast<cu::Stream>(address) : foreignHandle<cu::Stream>(address);
  const Current current(stream->context->handle);
  cu::Context owner;
  CU(cuStreamGetCtx, stream->handle, &owner);
  if (owner != stream->context->handle) throw std::invalid_argument("the stream belongs to another context");
  return call.add(stream);
}

// The first argument of a command, with its context current.
struct OnStream {
  explicit OnStream(Call& call) : stream(call.resource<Stream>()), current(stream->context->handle) {}
  operator cu::Stream() const { return stream->handle; }
  const std::shared_ptr<Stream> stream;
  const Current current;
};

inline Napi::Value copy(Call& call) {
  const OnStream stream(call);
  const Place source = call.place();
  const Place destination = call.place();
  const uint64_t byteLength = call.size();
  const cu::Address from = source.span(byteLength), to = destination.span(byteLength);
  const cu::Context fromContext = source.memory->context->handle, toContext = destination.memory->context->handle;
  if (fromContext != toContext && source.memory->kind == Memory::Device && destination.memory->kind == Memory::Device) {
    CU(cuMemcpyPeerAsync, to, toContext, from, fromContext, byteLength, stream);
  } else {
    CU(cuMemcpyAsync, to, from, byteLength, stream);
  }
  return call.env.Undefined();
}

inline Napi::Value copyRows(Call& call) {
  const OnStream stream(call);
  cu::Copy2D rows = {};
  const Place source = call.place();
  rows.srcPitch = call.uint32();
  const Place destination = call.place();
  rows.dstPitch = call.uint32();
  rows.WidthInBytes = call.uint32();
  rows.Height = call.uint32();
  rows.srcMemoryType = rows.dstMemoryType = cu::MemoryTypeUnified;
  rows.srcDevice = source.spanRows(rows.srcPitch, rows.WidthInBytes, rows.Height);
  rows.dstDevice = destination.spanRows(rows.dstPitch, rows.WidthInBytes, rows.Height);
  const int status = driver.cuMemcpy2DAsync_v2(&rows, stream);
  if (status != cu::InvalidValue) check(status, "cuMemcpy2DAsync");
  return Napi::Boolean::New(call.env, status == cu::Success);
}

// The arguments of a fill that follow its stream or graph. The driver sets nothing wider than a word, so each half of an
// 8-byte pattern is set as a column of rows that are 8 bytes apart.
struct FillArguments {
  explicit FillArguments(Call& call) : destination(call.place()) {
    const uint64_t byteLength = call.size();
    const Bytes pattern = call.bytes();
    address = destination.span(byteLength);
    if (8 % pattern.byteLength != 0) throw std::invalid_argument("a pattern has 1, 2, 4 or 8 bytes");
    patternBytes = pattern.byteLength;
    count = byteLength / patternBytes;
    std::memcpy(words, pattern.data, patternBytes);
  }

  const Place destination;
  cu::Address address;
  unsigned patternBytes, words[2] = {};
  size_t count;
};

inline Napi::Value fill(Call& call) {
  const OnStream stream(call);
  const auto& [destination, address, patternBytes, words, count] = FillArguments(call);
  switch (patternBytes) {
    case 1: CU(cuMemsetD8Async, address, static_cast<unsigned char>(words[0]), count, stream); break;
    case 2: CU(cuMemsetD16Async, address, static_cast<unsigned short>(words[0]), count, stream); break;
    case 4: CU(cuMemsetD32Async, address, words[0], count, stream); break;
    default:
      for (const int half : {0, 1}) CU(cuMemsetD2D32Async, address + 4 * half, 8, words[half], 1, count, stream);
  }
  return call.env.Undefined();
}

inline Napi::Value record(Call& call) {
  const OnStream on(call);
  return call.add(recordEvent(*on.stream, call.flag()));
}

inline Napi::Value waitFor(Call& call) {
  const OnStream stream(call);
  CU(cuStreamWaitEvent, stream, call.resource<Event>()->handle, 0);
  return call.env.Undefined();
}

inline bool hasCompleted(const Event& event) {
  const Current current(event.context->handle);
  const int status = driver.cuEventQuery(event.handle);
  if (status != cu::NotReady) check(status, "cuEventQuery");
  return status == cu::Success;
}

inline Napi::Value adoptEvent(Call& call) {
  const auto event = create<Event>(call.resource<Context>());
  event->handle = foreignHandle<cu::Event>(call.address());
  hasCompleted(*event);
  return call.add(event);
}

inline Napi::Value query(Call& call) { return Napi::Boolean::New(call.env, hasCompleted(*call.resource<Event>())); }

inline Napi::Value synchronize(Call& call) {
  return call.run(waiters, [event = call.resource<Event>()] {
    const Current current(event->context->handle);
    CU(cuEventSynchronize, event->handle);
    return nothing;
  });
}

inline Napi::Value elapsedMilliseconds(Call& call) {
  const auto start = call.resource<Event>();
  const auto end = call.resource<Event>();
  const Current current(end->context->handle);
  float milliseconds;
  CU(cuEventElapsedTime_v2, &milliseconds, start->handle, end->handle);
  return Napi::Number::New(call.env, milliseconds);
}

}  // namespace halyard
