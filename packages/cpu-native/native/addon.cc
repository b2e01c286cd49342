// The addon's exports, which src/runtime/addon.ts types and documents.

#include <unistd.h>
#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include "commands.h"
#include "graphs.h"

namespace halyard {

const char* instructionSet() {
#if defined(__x86_64__)
#define HAS __builtin_cpu_supports
  // Every processor with these two also has F16C.
  if (!HAS("avx2") || !HAS("fma")) return "";
  return HAS("avx512f") && HAS("avx512vl") && HAS("avx512bw") && HAS("avx512dq") ? "avx512" : "avx2";
#elif defined(__aarch64__) && defined(__linux__)
  return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? "neonDot" : "neon";
#elif defined(__aarch64__) && defined(__APPLE__)
  return "neonDot";
#else
  return "";
#endif
}

Napi::Value describeProcessor(Call& call) {
  auto processor = Napi::Object::New(call.env);
  processor["instructionSet"] = instructionSet();
#ifdef _SC_LEVEL2_CACHE_SIZE
  processor["cacheBytes"] = call.number(std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0l));
#endif
  return processor;
}

Napi::Value allocate(Call& call) {
  const uint64_t byteLength = call.size(), alignment = call.size();
  if (alignment == 0 || (alignment & (alignment - 1)) != 0) call.refuse("a power of two");
  return call.add<Memory>(allocateMemory(byteLength, alignment));
}

Napi::Value borrow(Call& call) {
  napi_value arrayBuffer;
  const Bytes bytes = call.bytes(&arrayBuffer);
  const auto store = shareBackingStore(arrayBuffer);
  return store ? call.add<Memory>(Memory{bytes.data, bytes.byteLength, store}) : call.env.Undefined();
}

Napi::Value addressOf(Call& call) { return call.number(reinterpret_cast<uintptr_t>(call.object<Memory>()->data)); }

Napi::Value view(Call& call) {
  const Place place = call.place();
  const uint64_t byteLength = call.size(1ull << 32);
  uint8_t* data = place.span(byteLength);
  place.memory->isViewed = true;
  return Napi::ArrayBuffer::New(call.env, data, byteLength, [memory = place.memory](Napi::Env, void*) {});
}

Napi::Value copyIn(Call& call) {
  const Place to = call.place();
  const Bytes from = call.bytes();
  std::memmove(to.span(from.byteLength), from.data, from.byteLength);
  return call.env.Undefined();
}

Napi::Value copyOut(Call& call) {
  const Place from = call.place();
  const Bytes to = call.bytes();
  std::memmove(to.data, from.span(to.byteLength), to.byteLength);
  return call.env.Undefined();
}

Napi::Value loadKernel(Call& call) {
  const Napi::Value id = call.add<Kernel>(call.text());
  Kernel& kernel = *call.find<Kernel>(call.instance.lastId);
  if (kernel.library.find("halyard_run", kernel.run)) return id;
  call.instance.objects.erase(call.instance.lastId);
  throw std::invalid_argument("the library has no halyard_run");
}

Napi::Value createDevice(Call& call) {
  const unsigned threads = call.size(1024);
  if (threads == 0) call.refuse("at least 1");
  return call.add<Device>(threads, Mailbox::open(call.env, call.function()));
}

Napi::Value createStream(Call& call) { return call.add<Stream>(Stream{call.object<Device>()}); }

Napi::Value destroy(Call& call) {
  if (const auto entry = call.instance.objects.extract(call.size())) {
    if (const auto* memory = std::get_if<std::shared_ptr<Memory>>(&entry.mapped())) (*memory)->abandon();
  }
  return call.env.Undefined();
}

template <Napi::Value (*function)(Call&)>
Napi::Value dispatch(const Napi::CallbackInfo& info) {
  Call call(info);
  try {
    return function(call);
  } catch (const Napi::Error&) {
    throw;
  } catch (const std::exception& cause) {
    throw Napi::Error::New(call.env, cause.what());
  }
}

}  // namespace halyard

static Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  using namespace halyard;
  // An ArrayBuffer's finalizer is code of ours, and may outlive the worker that loaded it.
  keepAddonLoaded();
  env.SetInstanceData(new Instance);
#define X(function) exports[#function] = Napi::Function::New<dispatch<function>>(env, #function)
  X(describeProcessor), X(allocate), X(borrow), X(addressOf), X(view), X(copyIn), X(copyOut), X(loadKernel);
  X(createDevice), X(createStream), X(launch), X(copyRows), X(fill), X(mark), X(resume), X(isIdle), X(destroy);
  X(beginGraph), X(endGraph), X(replay), X(createTimer), X(stamp), X(readTimer);
  return exports;
}

NODE_API_MODULE(halyard_cpu, initialize)
