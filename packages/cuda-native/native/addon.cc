// The addon's exports, which src/driver/addon.ts types and documents. It holds no policy.

#include "bindings/devices.h"
#include "bindings/graphs.h"
#include "bindings/kernels.h"
#include "bindings/memory.h"
#include "bindings/streams.h"

namespace halyard {

Napi::Value handleOf(Call& call) {
  const auto resource = call.instance.find<Resource>(call.size());
  const auto bigint = [&](auto handle) { return Napi::BigInt::New(call.env, (uint64_t)handle); };
  if (const auto* memory = dynamic_cast<Memory*>(resource.get())) return bigint(memory->address);
  if (const auto* event = dynamic_cast<Event*>(resource.get())) return bigint(event->handle);
  if (const auto* stream = dynamic_cast<Stream*>(resource.get())) return bigint(stream->handle);
  if (const auto* kernel = dynamic_cast<Kernel*>(resource.get())) return bigint(kernel->handle);
  if (const auto* context = dynamic_cast<Context*>(resource.get())) return bigint(context->handle);
  throw std::invalid_argument("nothing with a handle has that number");
}

Napi::Value destroy(Call& call) {
  call.instance.remove(call.size());
  return call.env.Undefined();
}

struct Export {
  const char* name;
  Napi::Value (*function)(Call&);
};

#define X(function) {#function, function}
const Export functions[] = {
    X(startDriver), X(retainPrimaryContext), X(adoptContext), X(deviceOf), X(closeContext), X(withContext),
    X(enablePeerAccess), X(allocate), X(allocateInBackground), X(adoptMemory), X(kindOf), X(view), X(copyIn),
    X(copyOut), X(copyOnHost), X(createStream), X(adoptStream), X(copy), X(copyRows), X(fill), X(record),
    X(waitFor), X(adoptEvent), X(query), X(synchronize), X(elapsedMilliseconds), X(loadCompiler), X(compile),
    X(loadKernel), X(describeKernel), X(allowSharedBytes), X(launch), X(createGraph), X(addLaunch), X(addCopy),
    X(addFill), X(instantiate), X(replay), X(handleOf), X(destroy),
};
#undef X

Napi::Value dispatch(const Napi::CallbackInfo& info) {
  Call call(info);
  return translating(call.env, [&] { return static_cast<const Export*>(info.Data())->function(call); });
}

}  // namespace halyard

static Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  using namespace halyard;
  keepAddonLoaded();
  env.SetInstanceData(new Instance(env));
  for (const Export& entry : functions) {
    exports[entry.name] = Napi::Function::New<dispatch>(env, entry.name, const_cast<Export*>(&entry));
  }
  return exports;
}

NODE_API_MODULE(halyard_cuda, initialize)
