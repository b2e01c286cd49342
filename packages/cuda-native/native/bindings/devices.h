// The driver, its devices and their contexts.

#pragma once

#include "../call.h"

namespace halyard {

struct DeviceFacts {
  char name[256] = {};
  size_t totalBytes = 0;
  int device = 0, major = 0, minor = 0, managed = 0, maxPitch = 0, maxSharedBytes = 0;

  explicit DeviceFacts(int ordinal) {
    CU(cuDeviceGet, &device, ordinal);
    CU(cuDeviceGetName, name, sizeof name - 1, device);
    CU(cuDeviceTotalMem_v2, &totalBytes, device);
    CU(cuDeviceGetAttribute, &major, cu::DeviceMajor, device);
    CU(cuDeviceGetAttribute, &minor, cu::DeviceMinor, device);
    CU(cuDeviceGetAttribute, &managed, cu::DeviceConcurrentManagedAccess, device);
    CU(cuDeviceGetAttribute, &maxPitch, cu::DeviceMaxPitch, device);
    CU(cuDeviceGetAttribute, &maxSharedBytes, cu::DeviceMaxSharedBytes, device);
  }

  Napi::Object toObject(Napi::Env env) const {
    auto facts = Napi::Object::New(env);
    facts["device"] = device;
    facts["name"] = std::string(name);
    facts["totalBytes"] = static_cast<double>(totalBytes);
    facts["architecture"] = major * 10 + minor;
    facts["concurrentManagedAccess"] = managed != 0;
    facts["maxPitch"] = maxPitch;
    facts["maxSharedBytes"] = maxSharedBytes;
    return facts;
  }
};

inline Napi::Value startDriver(Call& call) {
  return runOnLibuv(call.env, [path = call.text()]() -> Finish {
    loadDriver(path);
    int version, count;
    CU(cuInit, 0);
    CU(cuDriverGetVersion, &version);
    CU(cuDeviceGetCount, &count);
    std::vector<DeviceFacts> devices;
    for (int ordinal = 0; ordinal < count; ordinal++) devices.emplace_back(ordinal);
    return [=](Napi::Env env) {
      Instance::of(env).hasDriver = true;
      auto gpus = Napi::Array::New(env);
      for (const DeviceFacts& facts : devices) gpus[gpus.Length()] = facts.toObject(env);
      auto result = Napi::Object::New(env);
      result["version"] = version;
      result["gpus"] = gpus;
      return result;
    };
  });
}

inline std::shared_ptr<Context> newContext(const Call& call) {
  if (!call.instance.hasDriver) throw std::logic_error("startDriver has not succeeded on this thread");
  return makeReclaimed<Context>();
}

inline Napi::Value retainPrimaryContext(Call& call) {
  const auto context = newContext(call);
  context->device = static_cast<int>(call.size(INT_MAX));
  return runOnLibuv(call.env, [context] {
    const RelaxedCapture relaxed;
    CU(cuDevicePrimaryCtxRetain, &context->handle, context->device);
    context->retained = true;
    return adding(context);
  });
}

inline Napi::Value adoptContext(Call& call) {
  const auto context = newContext(call);
  context->handle = foreignHandle<cu::Context>(call.address());
  const Current current(context->handle);
  CU(cuCtxGetDevice, &context->device);
  return call.add(context);
}

inline Napi::Value deviceOf(Call& call) { return Napi::Number::New(call.env, call.resource<Context>()->device); }

inline Napi::Value closeContext(Call& call) {
  auto context = call.resource<Context>();
  call.instance.remove(call.lastId);
  // The job takes the last reference with it, behind all that was freed before.
  return call.run(reclaimer, [context = std::move(context)] { return nothing; });
}

inline Napi::Value withContext(Call& call) {
  const auto context = call.resource<Context>();
  const auto body = call.function();
  // The body's calls are not ours, so they keep the thread's capture mode.
  const PushedContext pushed(context->handle);
  return body.Call({});
}

inline Napi::Value enablePeerAccess(Call& call) {
  const auto context = call.resource<Context>();
  const auto peer = call.resource<Context>();
  return call.run(waiters, [=] {
    const Current current(context->handle);
    int possible;
    CU(cuDeviceCanAccessPeer, &possible, context->device, peer->device);
    if (possible) CU(cuCtxEnablePeerAccess, peer->handle, 0);
    return nothing;
  });
}

}  // namespace halyard
