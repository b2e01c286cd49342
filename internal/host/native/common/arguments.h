// The arguments of one call from JavaScript. Each reader takes the next, and throws unless it is what the function needs.

#pragma once

#define NAPI_VERSION 8
#define NAPI_CPP_EXCEPTIONS
// Otherwise an error in a worker that is being terminated aborts the process.
#define NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS

#include <napi.h>

#include <climits>
#include <string>
#include <vector>

namespace halyard {

struct Bytes {
  uint8_t* data;
  size_t byteLength;
};

constexpr uint64_t maxSize = (1ull << 53) - 1;

inline bool isSize(double number, uint64_t most = maxSize) {
  return number >= 0 && number <= static_cast<double>(most) && number == static_cast<double>(static_cast<int64_t>(number));
}

class Arguments {
 public:
  explicit Arguments(const Napi::CallbackInfo& info) : env(info.Env()), info_(info) {}

  uint64_t size(uint64_t most = maxSize) {
    double number;
    if (napi_get_value_double(env, next(), &number) != napi_ok || !isSize(number, most)) {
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
  Bytes bytes(napi_value* arrayBuffer = nullptr) {
    napi_typedarray_type type;
    size_t length;
    void* data;
    if (napi_get_typedarray_info(env, next(), &type, &length, &data, arrayBuffer, nullptr) != napi_ok ||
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

  // Blames the argument that was read last.
  [[noreturn]] void refuse(const std::string& expected) const {
    throw Napi::TypeError::New(env, "argument " + std::to_string(position_) + " must be " + expected);
  }

  const Napi::Env env;

 private:
  Napi::Value next() { return info_[position_++]; }

  const Napi::CallbackInfo& info_;
  size_t position_ = 0;
};

}  // namespace halyard
