// One call from JavaScript. Each reader takes the next argument, and throws unless it is what the function needs.

#pragma once

#include <climits>
#include <cmath>

#include "instance.h"

namespace halyard {

struct Bytes {
  uint8_t* data;
  size_t byteLength;
};

// A position in memory.
struct Place {
  std::shared_ptr<Memory> memory;
  uint64_t byteOffset;

  // The address, once it is sure that `byteLength` bytes from here are inside the memory.
  cu::Address span(uint64_t byteLength) const {
    if (byteOffset > memory->byteLength || byteLength > memory->byteLength - byteOffset) {
      throw std::out_of_range(std::to_string(byteLength) + " bytes at offset " + std::to_string(byteOffset) +
                              " leave memory of " + std::to_string(memory->byteLength) + " bytes");
    }
    return memory->address + byteOffset;
  }

  // As `span`, for `rows` rows that start `rowPitch` bytes apart. All three fit in 32 bits.
  cu::Address spanRows(uint64_t rowPitch, uint64_t rowBytes, uint64_t rows) const {
    return span(rows == 0 ? 0 : (rows - 1) * rowPitch + rowBytes);
  }

  uint8_t* hostSpan(uint64_t byteLength) const {
    if (!memory->hostAddress) throw std::invalid_argument("the host cannot see this memory");
    return memory->hostAddress + (span(byteLength) - memory->address);
  }
};

class Call {
 public:
  explicit Call(const Napi::CallbackInfo& info) : env(info.Env()), instance(Instance::of(env)), info_(info) {}

  uint64_t size(uint64_t most = (1ull << 53) - 1) {
    const Napi::Value value = next();
    const double number = value.IsNumber() ? value.As<Napi::Number>().DoubleValue() : -1;
    if (!(number >= 0 && number <= static_cast<double>(most)) || number != std::floor(number)) {
      refuse("a whole number from 0 to " + std::to_string(most));
    }
    return static_cast<uint64_t>(number);
  }

  unsigned uint32() { return static_cast<unsigned>(size(UINT_MAX)); }

  bool flag() {
    const Napi::Value value = next();
    if (!value.IsBoolean()) refuse("a boolean");
    return value.As<Napi::Boolean>();
  }

  std::string text() {
    const Napi::Value value = next();
    if (!value.IsString()) refuse("a string");
    std::string text = value.As<Napi::String>();
    if (text.find('\0') != std::string::npos) refuse("a string with no NUL character");
    return text;
  }

  // Every remaining argument.
  std::vector<std::string> texts() {
    std::vector<std::string> all;
    while (position_ < info_.Length()) all.push_back(text());
    return all;
  }

  uint64_t address() {
    const Napi::Value value = next();
    bool exact = false;
    const uint64_t address = value.IsBigInt() ? value.As<Napi::BigInt>().Uint64Value(&exact) : 0;
    if (!exact) refuse("a bigint of 64 bits");
    return address;
  }

  // Valid only during the call, since JavaScript may detach the array afterwards. It may be shared memory.
  Bytes bytes() {
    napi_typedarray_type type;
    size_t length;
    void* data;
    if (napi_get_typedarray_info(env, next(), &type, &length, &data, nullptr, nullptr) != napi_ok ||
        type != napi_uint8_array || length == 0) {
      refuse("a Uint8Array that is neither empty nor detached");
    }
    return {static_cast<uint8_t*>(data), length};
  }

  Napi::Function function() {
    const Napi::Value value = next();
    if (!value.IsFunction()) refuse("a function");
    return value.As<Napi::Function>();
  }

  template <typename T>
  std::shared_ptr<T> resource() {
    auto found = instance.find<T>(lastId = size());
    if (!found) refuse(std::string("the number of ") + T::noun + " that has not been destroyed");
    return found;
  }

  Place place() { return {resource<Memory>(), size()}; }

  Napi::Value add(std::shared_ptr<Resource> resource) { return instance.add(env, std::move(resource)); }
  Napi::Value run(Threads& threads, Work work) { return instance.mailbox->run(env, threads, std::move(work)); }

  const Napi::Env env;
  Instance& instance;
  // The number of the resource that was read last.
  uint64_t lastId = 0;

 private:
  Napi::Value next() { return info_[position_++]; }

  [[noreturn]] void refuse(const std::string& expected) const {
    throw Napi::TypeError::New(env, "argument " + std::to_string(position_) + " must be " + expected);
  }

  const Napi::CallbackInfo& info_;
  size_t position_ = 0;
};

// Finishes a job with the number of the resource that it made.
inline Finish adding(std::shared_ptr<Resource> resource) {
  return [resource](Napi::Env env) { return Instance::of(env).add(env, resource); };
}

template <typename Handle>
Handle foreignHandle(uint64_t address) {
  if (!couldBeHandle(address)) throw std::invalid_argument("nothing in this process has that address");
  return reinterpret_cast<Handle>(address);
}

}  // namespace halyard
