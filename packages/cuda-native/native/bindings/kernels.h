// NVRTC, modules and launches.

#pragma once

#include "../call.h"
#include "streams.h"

namespace halyard {

struct Compiler : Resource, cu::Nvrtc {
  static constexpr const char* noun = "a compiler";

  void check(int status, const std::string& log = "") const {
    if (status == cu::Success) return;
    const std::string name = nvrtcGetErrorString(status);
    throw StatusError(name, log.empty() ? name : log);
  }

  // One of a program's outputs, by the pair of functions that give its size and its bytes.
  std::string output(cu::Program program, int (*getSize)(cu::Program, size_t*), int (*get)(cu::Program, char*)) const {
    size_t byteLength;
    check(getSize(program, &byteLength));
    std::string bytes(byteLength, '\0');
    if (byteLength > 0) check(get(program, bytes.data()));
    return bytes;
  }
};

inline Napi::Value loadCompiler(Call& call) {
  return runOnLibuv(call.env, [path = call.text()]() -> Finish {
    const Library library(path);
    const auto compiler = std::make_shared<Compiler>();
#define X(name, ...) library.require(#name, compiler->name);
    HALYARD_NVRTC_FUNCTIONS(X)
    X(nvrtcGetErrorString)
#undef X
    int major, minor, count;
    compiler->check(compiler->nvrtcVersion(&major, &minor));
    preloadNvrtcBuiltins(path, major, minor);
    compiler->check(compiler->nvrtcGetNumSupportedArchs(&count));
    std::vector<int> supported(count);
    compiler->check(compiler->nvrtcGetSupportedArchs(supported.data()));
    return [=](Napi::Env env) {
      auto architectures = Napi::Array::New(env);
      for (const int architecture : supported) architectures[architectures.Length()] = architecture;
      auto result = Napi::Object::New(env);
      result["id"] = Instance::of(env).add(env, compiler);
      result["version"] = major * 1000 + minor * 10;
      result["architectures"] = architectures;
      return result;
    };
  });
}

inline Napi::Value compile(Call& call) {
  const auto nvrtc = call.resource<Compiler>();
  const std::string source = call.text();
  const std::string fileName = call.text();
  const std::vector<std::string> options = call.texts();
  return runOnLibuv(call.env, [=]() -> Finish {
    cu::Program program;
    nvrtc->check(nvrtc->nvrtcCreateProgram(&program, source.c_str(), fileName.c_str(), 0, nullptr, nullptr));
    const std::unique_ptr<cu::Program, int (*)(cu::Program*)> owner(&program, nvrtc->nvrtcDestroyProgram);
    std::vector<const char*> pointers;
    for (const std::string& option : options) pointers.push_back(option.c_str());
    const int status = nvrtc->nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
    nvrtc->check(status, nvrtc->output(program, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog).c_str());
    std::string image = nvrtc->output(program, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN);
    // A virtual architecture gives no cubin.
    if (image.empty()) image = nvrtc->output(program, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX);
    return [image = std::move(image)](Napi::Env env) { return Napi::Buffer<char>::Copy(env, image.data(), image.size()); };
  });
}

// Loading a module can wait for every kernel that is running.
inline Napi::Value loadKernel(Call& call) {
  const auto kernel = create<Kernel>(call.resource<Context>());
  const Bytes bytes = call.bytes();
  const std::string entry = call.text();
  return call.run(waiters, [kernel, entry, image = std::string(bytes.data, bytes.data + bytes.byteLength)] {
    const Current current(kernel->context->handle);
    CU(cuModuleLoadData, &kernel->module, image.c_str());
    kernel->owned = true;
    // Where modules load lazily, this loads the function, so that its first launch does not.
    CU(cuModuleGetFunction, &kernel->handle, kernel->module, entry.c_str());
    return adding(kernel);
  });
}

inline Napi::Value describeKernel(Call& call) {
  const auto kernel = call.resource<Kernel>();
  const Current current(kernel->context->handle);
  int maxThreads, staticSharedBytes;
  CU(cuFuncGetAttribute, &maxThreads, cu::FunctionMaxThreads, kernel->handle);
  CU(cuFuncGetAttribute, &staticSharedBytes, cu::FunctionStaticSharedBytes, kernel->handle);
  auto facts = Napi::Object::New(call.env);
  facts["maxThreads"] = maxThreads;
  facts["staticSharedBytes"] = staticSharedBytes;
  if (driver.cuFuncGetParamInfo) {
    auto sizes = Napi::Array::New(call.env);
    size_t byteOffset, byteLength;
    for (uint32_t index = 0; driver.cuFuncGetParamInfo(kernel->handle, index, &byteOffset, &byteLength) == cu::Success;) {
      sizes[index++] = static_cast<double>(byteLength);
    }
    facts["parameterBytes"] = sizes;
  }
  return facts;
}

inline Napi::Value allowSharedBytes(Call& call) {
  const auto kernel = call.resource<Kernel>();
  const Current current(kernel->context->handle);
  CU(cuFuncSetAttribute, kernel->handle, cu::FunctionMaxDynamicSharedBytes, static_cast<int>(call.size(INT_MAX)));
  return call.env.Undefined();
}

// The arguments of a launch that follow its stream or graph.
struct LaunchArguments {
  explicit LaunchArguments(Call& call)
      : kernel(call.resource<Kernel>()),
        blocks{call.uint32(), call.uint32(), call.uint32()},
        threads{call.uint32(), call.uint32(), call.uint32()},
        sharedBytes(call.uint32()),
        parameters(call.bytes()) {}

  static void* key(uintptr_t constant) { return reinterpret_cast<void*>(constant); }

  const std::shared_ptr<Kernel> kernel;
  const unsigned blocks[3], threads[3], sharedBytes;
  Bytes parameters;
  // One buffer with its size, rather than a pointer for each parameter: the driver cannot read past it.
  void* extra[5] = {key(cu::LaunchBufferPointer), parameters.data, key(cu::LaunchBufferSize), &parameters.byteLength,
                    key(cu::LaunchEnd)};
};

inline Napi::Value launch(Call& call) {
  const OnStream stream(call);
  LaunchArguments given(call);
  const unsigned *blocks = given.blocks, *threads = given.threads;
  CU(cuLaunchKernel, given.kernel->handle, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2],
     given.sharedBytes, stream, nullptr, given.extra);
  return call.env.Undefined();
}

}  // namespace halyard
