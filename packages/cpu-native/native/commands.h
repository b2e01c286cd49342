// The functions that put work on a stream. Each gives whether it is done already.

#pragma once

#include <cstring>

#include "call.h"

namespace halyard {

// Copies and fills are cut into pieces of this size, a multiple of every pattern's. A chunk has several.
constexpr uint64_t pieceBytes = 64 << 10;
constexpr uint64_t leastChunkBytes = 256 << 10, mostChunkBytes = 8 << 20;

// The first two arguments of a command.
class Destination {
 public:
  explicit Destination(Call& call)
      : env_(call.env),
        stream_(*call.object<Stream>()),
        runsHere_(call.flag() && stream_.queue->isIdle && !stream_.recorded) {}

  // Whether the work will be over when `submit` returns.
  bool runsHere() const { return runsHere_; }

  // The calling thread has the index after the pool's.
  template <typename Work>
  Napi::Value submit(Split split, Work work) const {
    Pool& pool = stream_.device->pool;
    if (runsHere_) work(0, split.units, pool.threadCount);
    else if (stream_.recorded) stream_.recorded->push_back({std::move(work), split});
    else pool.post(stream_.queue, {{std::move(work), split}});
    return Napi::Boolean::New(env_, runsHere_);
  }

  // Calls `work(row, byteOffset, byteLength)` for each piece of each row, on one thread if `inOrder`.
  template <typename Work>
  Napi::Value submitPieces(uint64_t rowBytes, uint64_t rows, bool inOrder, Work work) const {
    if (rowBytes == 0 || rows == 0) throw std::invalid_argument("the range is empty");
    const uint64_t length = inOrder ? rowBytes : std::min(rowBytes, pieceBytes);
    const uint64_t perRow = (rowBytes + length - 1) / length, units = rows * perRow;
    const Split split{units, inOrder ? units : leastChunkBytes / length, mostChunkBytes / length};
    return submit(split, [=](uint64_t first, uint64_t end, unsigned) {
      for (uint64_t unit = first; unit < end; unit++) {
        const uint64_t byteOffset = unit % perRow * length;
        work(unit / perRow, byteOffset, std::min(length, rowBytes - byteOffset));
      }
    });
  }

 private:
  const Napi::Env env_;
  Stream& stream_;
  const bool runsHere_;
};

inline Napi::Value launch(Call& call) {
  const Destination destination(call);
  const auto& kernel = call.object<Kernel>();
  const Split split{call.uint32(), call.uint32(), call.uint32()};
  if (split.units == 0 || split.leastChunk == 0) call.refuse("part of a split into chunks that are not empty");
  const uint64_t arrayCount = call.uint32();
  const Bytes given = call.bytes();
  double range[3];
  if (given.byteLength < arrayCount * sizeof range) call.refuse("long enough for its arrays");

  std::vector<uint64_t>& arguments = call.instance.launchArguments;
  arguments.resize((given.byteLength + 7) / 8 - arrayCount);
  std::vector<std::shared_ptr<Memory>> arrays;
  for (uint64_t array = 0; array < arrayCount; array++) {
    std::memcpy(range, given.data + array * sizeof range, sizeof range);
    if (!isSize(range[0]) || !isSize(range[1]) || !isSize(range[2])) call.refuse("ranges of whole numbers");
    const auto& memory = call.find<Memory>(range[0]);
    const uint8_t* address = memory->span(range[1], range[2]);
    if (!destination.runsHere()) arrays.push_back(memory);
    // A lane that is switched off may read the first element.
    static const uint64_t nothing = 0;
    arguments[2 * array] = range[2] == 0 ? reinterpret_cast<uintptr_t>(&nothing) : reinterpret_cast<uintptr_t>(address);
    arguments[2 * array + 1] = range[2];
  }
  const uint64_t rangesBytes = arrayCount * sizeof range;
  std::memcpy(arguments.data() + 2 * arrayCount, given.data + rangesBytes, given.byteLength - rangesBytes);
  if (destination.runsHere()) return destination.submit(split, [&](auto... part) { kernel->run(arguments.data(), part...); });
  return destination.submit(split, [kernel, arguments, arrays = std::move(arrays)](auto... part) {
    kernel->run(arguments.data(), part...);
  });
}

inline Napi::Value copyRows(Call& call) {
  const Destination destination(call);
  const Place from = call.place();
  const uint64_t fromPitch = call.size();
  const Place to = call.place();
  const uint64_t toPitch = call.size(), rowBytes = call.size(), rows = call.uint32();
  const uint8_t* source = from.span(rowBytes, rows, fromPitch);
  uint8_t* target = to.span(rowBytes, rows, toPitch);
  // Core cannot know that a borrowed array overlaps another view of its ArrayBuffer.
  const bool overlap = rows == 1 && source < target + rowBytes && target < source + rowBytes;
  return destination.submitPieces(rowBytes, rows, overlap, [=, from = from, to = to](auto row, auto start, auto length) {
    std::memmove(target + row * toPitch + start, source + row * fromPitch + start, length);
  });
}

inline Napi::Value fill(Call& call) {
  const Destination destination(call);
  const Place to = call.place();
  const uint64_t byteLength = call.size();
  uint8_t* target = to.span(byteLength);
  const Bytes given = call.bytes();
  if (8 % given.byteLength != 0) call.refuse("1, 2, 4 or 8 bytes");
  uint8_t pattern[64];
  for (size_t byte = 0; byte < sizeof pattern; byte++) pattern[byte] = given.data[byte & (given.byteLength - 1)];
  return destination.submitPieces(byteLength, 1, false, [=, to = to](auto, uint64_t start, uint64_t length) {
    if (given.byteLength == 1) return void(std::memset(target + start, pattern[0], length));
    const uint64_t end = start + length;
    for (; end - start >= sizeof pattern; start += sizeof pattern) std::memcpy(target + start, pattern, sizeof pattern);
    std::memcpy(target + start, pattern, end - start);
  });
}

inline Napi::Value mark(Call& call) {
  const Stream& stream = *call.object<Stream>();
  const uint64_t number = call.size();
  const bool pauses = call.flag();
  const auto mailbox = stream.device->mailbox;
  mailbox->expect(call.env);
  stream.device->pool.post(stream.queue, {{[=](auto...) { mailbox->send(number); }}, pauses});
  return call.env.Undefined();
}

inline Napi::Value resume(Call& call) {
  const Stream& stream = *call.object<Stream>();
  stream.device->pool.resume(stream.queue);
  return call.env.Undefined();
}

inline Napi::Value isIdle(Call& call) { return Napi::Boolean::New(call.env, call.object<Stream>()->queue->isIdle); }

}  // namespace halyard
