// The double's modules and launches. An image is the text "DOUBLE <target> <path of a shared library>".

#pragma once

#include <dlfcn.h>
#include <pthread.h>

#include "devices.h"
#include "memory.h"

// The offset of each parameter, and last the end of them all.
inline std::vector<size_t> offsetsOf(const Entry& entry) {
  std::vector<size_t> offsets{0};
  for (const EntryParameter* parameter = entry.parameters; parameter->size; parameter++) {
    offsets.back() = (offsets.back() + parameter->size - 1) / parameter->size * parameter->size;
    offsets.push_back(offsets.back() + parameter->size);
  }
  return offsets;
}

inline CUresult runKernel(const Entry& entry, Share share, size_t sharedBytes) {
  const unsigned threads = share.threads.x * share.threads.y * share.threads.z;
  std::vector<char> sharedMemory(sharedBytes, char(0xCD));
  bool trapped = false;
  share.sharedMemory = sharedMemory.data();
  share.trapped = &trapped;
  if (entry.meets) {
    std::function<void()> run = [&] { entry.run(share); };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t(threads + 16) * FIBER_STACK_BYTES);
    pthread_t thread;
    const auto start = [](void* task) -> void* { return (*static_cast<std::function<void()>*>(task))(), nullptr; };
    if (pthread_create(&thread, &attributes, start, &run) == 0) pthread_join(thread, nullptr);
    else trapped = true;
    pthread_attr_destroy(&attributes);
  } else {
    entry.run(share);
  }
  return trapped ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) SERVE({
  const CUcontext context = call.context();
  call.awaitContext(context);
  char kind[8], path[4096];
  int target;
  require(sscanf(static_cast<const char*>(image), "DOUBLE %7[a-z]_%d %4095[^\n]", kind, &target, path) == 3,
          CUDA_ERROR_INVALID_IMAGE);
  const int architecture = setting("DOUBLE_ARCHITECTURE", architectures[context->device]);
  const bool isPtx = strcmp(kind, "compute") == 0;
  require(target <= architecture && (isPtx || target / 10 == architecture / 10), CUDA_ERROR_NO_BINARY_FOR_GPU);
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) misuse(dlerror());
  state.modules.insert(*module = new CUmod_st{context, {library, [](void*) {}}});
})

CUresult cuModuleUnload(CUmodule module) SERVE({
  const CUcontext context = call.anyContext();
  require(live(state.modules, module)->context == context, CUDA_ERROR_INVALID_CONTEXT);
  if (module->library.use_count() > 1 && context->failure == CUDA_SUCCESS) misuse("a module was unloaded while it runs");
  call.awaitContext(context);
  for (auto& entry : module->functions) state.functions.erase(&entry.second);
  state.modules.erase(module);
  delete module;
})

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) SERVE({
  call.context();
  const void* entry = dlsym(live(state.modules, module)->library.get(), ("entry_" + std::string(name)).c_str());
  require(entry != nullptr, CUDA_ERROR_NOT_FOUND);
  *function = &(module->functions[name] = {module->context, static_cast<const Entry*>(entry), module->library});
  state.functions.insert(*function);
})

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) SERVE({
  call.context();
  live(state.functions, function);
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK || attribute == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
})

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) SERVE({
  call.context();
  require(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= maxSharedBytes);
  live(state.functions, function)->maxDynamicSharedBytes = value;
})

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* size) SERVE({
  const Entry& entry = *live(state.functions, function)->entry;
  const auto offsets = offsetsOf(entry);
  require(index + 1 < offsets.size());
  *offset = offsets[index];
  *size = entry.parameters[index].size;
})

inline std::string parametersIn(void** pointers, void** extra) {
  if (pointers || !extra || extra[0] != CU_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != CU_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != CU_LAUNCH_PARAM_END) {
    misuse("the double takes parameters only as one buffer");
  }
  return {static_cast<char*>(extra[1]), *static_cast<size_t*>(extra[3])};
}

using Dimensions = decltype(Share::blocks);

inline Command launching(const Call& call, CUfunction function, Dimensions blocks, Dimensions threads,
                         unsigned sharedBytes, const std::string& parameters) {
  const CUcontext context = call.context();
  require(live(state.functions, function)->context == context, CUDA_ERROR_INVALID_HANDLE);
  require(blocks.x - 1 < 0x7FFFFFFF && blocks.y - 1 < 65535 && blocks.z - 1 < 65535);
  require(threads.x - 1 < 1024 && threads.y - 1 < 1024 && threads.z - 1 < 64 && threads.x * threads.y * threads.z <= 1024);
  require(sharedBytes <= unsigned(function->maxDynamicSharedBytes));
  const Entry* entry = function->entry;
  const auto offsets = offsetsOf(*entry);
  require(parameters.size() == offsets.back() && offsets.back() <= 4096, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);

  Command command{nullptr, {function->library.lock()}};
  command.isKernel = true;
  CUresult fault = CUDA_SUCCESS;
  for (size_t index = 0; index + 1 < offsets.size(); index++) {
    const unsigned elementSize = entry->parameters[index].elementSize;
    if (elementSize == 0) continue;
    CUdeviceptr address;
    memcpy(&address, &parameters[offsets[index]], sizeof address);
    const auto allocation = allocationAt(address, 0);
    if (!allocation || !reaches(context, *allocation)) fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (address % elementSize != 0) fault = CUDA_ERROR_MISALIGNED_ADDRESS;
    command.uses.push_back(allocation);
  }
  command.run = [=] {
    Share share = {};
    share.blocks = blocks;
    share.threads = threads;
    share.parameters = parameters.data();
    return fault != CUDA_SUCCESS ? fault : runKernel(*entry, share, sharedBytes);
  };
  return command;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocksX, unsigned blocksY, unsigned blocksZ, unsigned threadsX,
                        unsigned threadsY, unsigned threadsZ, unsigned sharedBytes, CUstream stream, void** pointers,
                        void** extra) SERVE({
  enqueue(call, stream,
          launching(call, function, {blocksX, blocksY, blocksZ}, {threadsX, threadsY, threadsZ}, sharedBytes,
                    parametersIn(pointers, extra)));
})
