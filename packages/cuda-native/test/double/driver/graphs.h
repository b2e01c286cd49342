// The double's graphs. It takes only chains, and looks a node's memory and function up when the graph is launched.

#pragma once

#include "kernels.h"

using MakeCommand = std::function<Command(Call&)>;

struct CUgraph_st {
  std::vector<MakeCommand> nodes;
};

struct CUgraphExec_st {
  CUcontext context;
  std::vector<MakeCommand> nodes;
};

// A node's handle is its position, from 1. The real driver checks a node as it is added, and so this makes it once.
inline void addNode(Call& call, CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, MakeCommand make) {
  auto& nodes = live(state.graphs, graph)->nodes;
  const bool followsLast = nodes.empty() ? count == 0 : count == 1 && after[0] == CUgraphNode(nodes.size());
  if (!followsLast) misuse("a node that does not follow the last one could run beside it");
  make(call);
  nodes.push_back(make);
  *node = CUgraphNode(nodes.size());
}

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) SERVE({
  require(flags == 0);
  state.graphs.insert(*graph = new CUgraph_st);
})

CUresult cuGraphDestroy(CUgraph graph) SERVE({
  state.graphs.erase(live(state.graphs, graph));
  delete graph;
})

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* given) SERVE({
  const auto launch = *given;
  const std::string parameters = parametersIn(launch.kernelParams, launch.extra);
  addNode(call, node, graph, after, count, [=](Call& call) {
    return launching(call, launch.func, {launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                     {launch.blockDimX, launch.blockDimY, launch.blockDimZ}, launch.sharedMemBytes, parameters);
  });
})

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* given, CUcontext context) SERVE({
  const auto copy = *given;
  require(context == call.context() && !copy.reserved0 && !copy.reserved1 && !copy.srcLOD && !copy.dstLOD);
  if (copy.srcMemoryType != CU_MEMORYTYPE_UNIFIED || copy.dstMemoryType != CU_MEMORYTYPE_UNIFIED || copy.Height != 1 ||
      copy.Depth != 1 || copy.srcXInBytes || copy.srcY || copy.srcZ || copy.dstXInBytes || copy.dstY || copy.dstZ) {
    misuse("the double's nodes copy only one row between unified addresses");
  }
  addNode(call, node, graph, after, count,
          [=](Call&) { return copying(copy.dstDevice, 0, copy.srcDevice, 0, copy.WidthInBytes, 1); });
})

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* given, CUcontext context) SERVE({
  const auto fill = *given;
  require(context == call.context() && (fill.elementSize == 1 || fill.elementSize == 2 || fill.elementSize == 4));
  addNode(call, node, graph, after, count, [=](Call& call) {
    const auto with = [&](auto value) { return filling(call, fill.dst, fill.pitch, value, fill.width, fill.height); };
    return fill.elementSize == 1 ? with(uint8_t(fill.value)) : fill.elementSize == 2 ? with(uint16_t(fill.value)) : with(fill.value);
  });
})

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long flags) SERVE({
  require(flags == 0);
  state.executables.insert(*executable = new CUgraphExec_st{call.context(), live(state.graphs, graph)->nodes});
})

CUresult cuGraphExecDestroy(CUgraphExec executable) SERVE({
  state.executables.erase(live(state.executables, executable));
  delete executable;
})

// A launch is one entry of the stream's queue, however many nodes it has.
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) SERVE({
  require(live(state.executables, executable)->context == call.context());
  Command whole{nullptr};
  std::vector<std::function<CUresult()>> runs;
  for (const MakeCommand& make : executable->nodes) {
    const Command command = make(call);
    runs.push_back(command.run);
    whole.uses.insert(whole.uses.end(), command.uses.begin(), command.uses.end());
  }
  whole.isKernel = true;
  whole.run = [runs] {
    for (const auto& run : runs) {
      if (const CUresult status = run(); status != CUDA_SUCCESS) return status;
    }
    return CUDA_SUCCESS;
  };
  enqueue(call, stream, std::move(whole));
})
