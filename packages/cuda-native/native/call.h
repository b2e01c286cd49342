// One call from JavaScript, with readers for the arguments that name the driver's objects.

#pragma once

#include "common/arguments.h"
#include "instance.h"

namespace halyard {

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

class Call : public Arguments {
 public:
  explicit Call(const Napi::CallbackInfo& info) : Arguments(info), instance(Instance::of(env)) {}

  template <typename T>
  std::shared_ptr<T> resource() {
    auto found = instance.find<T>(lastId = size());
    if (!found) refuse(std::string("the number of ") + T::noun + " that has not been destroyed");
    return found;
  }

  Place place() { return {resource<Memory>(), size()}; }

  Napi::Value add(std::shared_ptr<Resource> resource) { return instance.add(env, std::move(resource)); }
  Napi::Value run(Threads& threads, Work work) { return instance.mailbox->run(env, threads, std::move(work)); }

  Instance& instance;
  // The number of the resource that was read last.
  uint64_t lastId = 0;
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
