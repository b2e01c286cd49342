// Graphs, built node by node. Each node follows the one before it.

#pragma once

#include <algorithm>

#include "../call.h"
#include "kernels.h"

namespace halyard {

struct Graph : InContext {
  static constexpr const char* noun = "a graph";
  cu::Graph handle = nullptr;
  cu::GraphNode last = nullptr;
  cu::GraphExec executable = nullptr;
  // What its nodes refer to. It does not keep them, so a launch must see that they are still there.
  std::vector<std::weak_ptr<Resource>> uses;

  ~Graph() override {
    context->ignoringErrors([this] {
      if (executable) driver.cuGraphExecDestroy(executable);
      if (handle) driver.cuGraphDestroy(handle);
    });
  }
};

// The first argument of a function that adds a node, with its context current.
struct InGraph {
  explicit InGraph(Call& call) : graph(call.resource<Graph>()), current(graph->context->handle) {
    if (graph->executable) call.refuse("a graph that has not been instantiated");
  }

  template <typename Function, typename... Rest>
  void add(const char* name, Function function, Rest... rest) const {
    cu::GraphNode node;
    check(function(&node, graph->handle, graph->last ? &graph->last : nullptr, graph->last ? 1 : 0, rest...), name);
    graph->last = node;
  }

  const std::shared_ptr<Graph> graph;
  const Current current;
};

inline Napi::Value createGraph(Call& call) {
  const auto graph = create<Graph>(call.resource<Context>());
  const Current current(graph->context->handle);
  CU(cuGraphCreate, &graph->handle, 0);
  return call.add(graph);
}

inline Napi::Value addLaunch(Call& call) {
  const InGraph in(call);
  LaunchArguments launch(call);
  const unsigned *blocks = launch.blocks, *threads = launch.threads;
  const cu::KernelNode node{launch.kernel->handle, blocks[0],          blocks[1], blocks[2],    threads[0], threads[1],
                            threads[2],            launch.sharedBytes, nullptr,   launch.extra, nullptr,    nullptr};
  in.add("cuGraphAddKernelNode", driver.cuGraphAddKernelNode_v2, &node);
  in.graph->uses.push_back(launch.kernel);
  return call.env.Undefined();
}

inline Napi::Value addCopy(Call& call) {
  const InGraph in(call);
  const Place source = call.place();
  const Place destination = call.place();
  cu::Copy3D node = {};
  node.srcPitch = node.dstPitch = node.WidthInBytes = call.size();
  node.srcHeight = node.dstHeight = node.Height = node.Depth = 1;
  node.srcMemoryType = node.dstMemoryType = cu::MemoryTypeUnified;
  node.srcDevice = source.span(node.WidthInBytes);
  node.dstDevice = destination.span(node.WidthInBytes);
  in.add("cuGraphAddMemcpyNode", driver.cuGraphAddMemcpyNode, &node, in.graph->context->handle);
  in.graph->uses.insert(in.graph->uses.end(), {source.memory, destination.memory});
  return call.env.Undefined();
}

inline Napi::Value addFill(Call& call) {
  const InGraph in(call);
  const FillArguments fill(call);
  const auto add = [&](const cu::SetNode& node) {
    in.add("cuGraphAddMemsetNode", driver.cuGraphAddMemsetNode, &node, in.graph->context->handle);
  };
  if (fill.patternBytes < 8) add({fill.address, 0, fill.words[0], fill.patternBytes, fill.count, 1});
  else for (const int half : {0, 1}) add({fill.address + 4 * half, 8, fill.words[half], 4, 1, fill.count});
  in.graph->uses.push_back(fill.destination.memory);
  return call.env.Undefined();
}

inline Napi::Value instantiate(Call& call) {
  const InGraph in(call);
  CU(cuGraphInstantiateWithFlags, &in.graph->executable, in.graph->handle, 0);
  return call.env.Undefined();
}

inline Napi::Value replay(Call& call) {
  const OnStream stream(call);
  const auto graph = call.resource<Graph>();
  const bool isWhole = std::none_of(graph->uses.begin(), graph->uses.end(), [](auto& each) { return each.expired(); });
  if (!graph->executable || !isWhole) call.refuse("an instantiated graph whose memory and kernels are still there");
  CU(cuGraphLaunch, graph->executable, stream);
  return call.env.Undefined();
}

}  // namespace halyard
