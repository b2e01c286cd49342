// Allocating and adopting memory, and the host's access to it.

#pragma once

#include "../call.h"

namespace halyard {

inline int tryAllocate(Memory& memory) {
  if (memory.kind == Memory::Device) return driver.cuMemAlloc_v2(&memory.address, memory.byteLength);
  if (memory.kind == Memory::Managed) {
    return driver.cuMemAllocManaged(&memory.address, memory.byteLength, cu::AttachGlobal);
  }
  void* host = nullptr;
  const int status = driver.cuMemHostAlloc(&host, memory.byteLength, cu::HostAllocPortable | cu::HostAllocDeviceMap);
  memory.address = reinterpret_cast<cu::Address>(host);
  return status;
}

inline void allocateNow(Memory& memory) {
  const Current current(memory.context->handle);
  int status = tryAllocate(memory);
  if (status == cu::OutOfMemory) {
    // What the caller has freed may not have reached the driver yet.
    awaitReclaimer();
    status = tryAllocate(memory);
  }
  constexpr const char* calls[] = {"cuMemAlloc", "cuMemHostAlloc", "cuMemAllocManaged"};
  check(status, calls[memory.kind]);
  memory.owned = true;
  if (memory.kind != Memory::Device) memory.hostAddress = reinterpret_cast<uint8_t*>(memory.address);
}

inline std::shared_ptr<Memory> requestedMemory(Call& call) {
  const auto memory = create<Memory>(call.resource<Context>());
  memory->kind = static_cast<Memory::Kind>(call.size(Memory::Managed));
  memory->byteLength = call.size();
  return memory;
}

inline Napi::Value allocate(Call& call) {
  const auto memory = requestedMemory(call);
  allocateNow(*memory);
  return call.add(memory);
}

inline Napi::Value allocateInBackground(Call& call) {
  return call.run(waiters, [memory = requestedMemory(call)] {
    allocateNow(*memory);
    return adding(memory);
  });
}

inline Napi::Value adoptMemory(Call& call) {
  const auto context = call.resource<Context>();
  const cu::Address address = call.address();
  const uint64_t byteLength = call.size();
  const auto memory = create<Memory>(context);
  // Other libraries give a null pointer for an empty array.
  if (address == 0 && byteLength == 0) return call.add(memory);

  unsigned type = 0, managed = 0;
  int device = 0;
  cu::Address onDevice = 0, start = 0;
  size_t rangeBytes = 0;
  int attributes[] = {cu::PointerMemoryType,    cu::PointerIsManaged,  cu::PointerDeviceOrdinal,
                      cu::PointerDevicePointer, cu::PointerRangeStart, cu::PointerRangeSize};
  void* values[] = {&type, &managed, &device, &onDevice, &start, &rangeBytes};
  const Current current(context->handle);
  CU(cuPointerGetAttributes, std::size(attributes), attributes, values, address);

  if (type == 0) throw std::invalid_argument("the driver knows no memory at that address");
  const auto kind = managed ? Memory::Managed : type == cu::MemoryTypeHost ? Memory::Pinned : Memory::Device;
  if (kind == Memory::Device && device != context->device) {
    throw std::invalid_argument("the memory is on GPU " + std::to_string(device));
  }
  if (onDevice != address) throw std::invalid_argument("that is not the address by which this context sees the memory");
  const uint64_t available = start + rangeBytes - address;
  if (byteLength > available) {
    throw std::invalid_argument("the allocation ends " + std::to_string(available) + " bytes after that address");
  }
  if (kind == Memory::Pinned) {
    int attribute = cu::PointerHostPointer;
    void* value = &memory->hostAddress;
    CU(cuPointerGetAttributes, 1, &attribute, &value, address);
  }
  memory->kind = kind;
  memory->address = address;
  memory->byteLength = byteLength;
  return call.add(memory);
}

inline Napi::Value kindOf(Call& call) { return Napi::Number::New(call.env, call.resource<Memory>()->kind); }

inline Napi::Value view(Call& call) {
  const Place place = call.place();
  const uint64_t byteLength = call.size();
  if (!place.memory->owned) throw std::invalid_argument("a view could outlive memory that is not ours");
  return call.instance.view(call.env, call.lastId, place.hostSpan(byteLength), byteLength);
}

inline Napi::Value copyIn(Call& call) {
  const Place destination = call.place();
  const Bytes source = call.bytes();
  copyInParallel(destination.hostSpan(source.byteLength), source.data, source.byteLength);
  return call.env.Undefined();
}

inline Napi::Value copyOut(Call& call) {
  const Place source = call.place();
  const Bytes destination = call.bytes();
  copyInParallel(destination.data, source.hostSpan(destination.byteLength), destination.byteLength);
  return call.env.Undefined();
}

inline Napi::Value copyOnHost(Call& call) {
  const Place source = call.place();
  const Place destination = call.place();
  const uint64_t byteLength = call.size();
  return call.run(waiters, [=] {
    copyInParallel(destination.hostSpan(byteLength), source.hostSpan(byteLength), byteLength);
    return nothing;
  });
}

}  // namespace halyard
